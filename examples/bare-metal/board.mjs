// Runs a WebAssembly program under Node, and serves the semihosting calls that QEMU does for the other boards.
import fs from "node:fs";

const [OPEN, PRINT, WRITE, READ, EXIT, FIRST_MODE_TO_WRITE] = [1, 4, 5, 6, 0x20, 4];
const text = new TextDecoder();

function open(path, mode) {
  if (mode >= FIRST_MODE_TO_WRITE) return fs.openSync(path, "w");
  return fs.existsSync(path) ? fs.openSync(path, "r") : -1;
}

function board_call(operation, address) {
  const bytes = new Uint8Array(instance.exports.memory.buffer);
  if (operation === PRINT) return fs.writeSync(1, bytes.subarray(address, bytes.indexOf(0, address)));
  const [a, b, c] = new Int32Array(bytes.buffer, address, 3);
  if (operation === OPEN) return open(text.decode(bytes.subarray(a, a + c)), b);
  if (operation === WRITE) return c - fs.writeSync(a, bytes, b, c);
  if (operation === READ) return c - fs.readSync(a, bytes, b, c, null);
  if (operation === EXIT) process.exit(b);
  throw new Error(`unknown semihosting call ${operation}`);
}

const { instance } = await WebAssembly.instantiate(fs.readFileSync(process.argv[2]), { env: { board_call } });
instance.exports.board_start();
