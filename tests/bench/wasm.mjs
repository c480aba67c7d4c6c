// The benchmark's layers, as WebAssembly with SIMD and without. An argument keeps the layers whose name it matches.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { fileURLToPath } from "node:url";
import v8 from "node:v8";

const here = path.dirname(fileURLToPath(import.meta.url));
const convgen = path.join(here, "../../build/convgen");
const [ROUNDS, TURN_MS, PAGE_BYTES] = [5, 5, 65536];
const CLANG = "--target=wasm32 -O2 -mbulk-memory -nostdlib -Wl,--no-entry,--export-all k.c -o k.wasm".split(" ");

// Otherwise the first calls run unoptimised code.
v8.setFlagsFromString("--no-liftoff");

function allocate(memory, bytes) {
  const start = memory.grow(Math.ceil((bytes + 1) / PAGE_BYTES)) * PAGE_BYTES;
  new Float32Array(memory.buffer, start, bytes >> 2).forEach((_, i, all) => (all[i] = ((i % 13) - 6) / 16));
  return start;
}

function build(layer, target, cwd) {
  execFileSync(convgen, ["-", "--target", target, "--name", "k", "-o", "k.c"], { cwd, input: JSON.stringify(layer), stdio: "pipe" });
  execFileSync("clang", CLANG, { cwd });
  const header = fs.readFileSync(path.join(cwd, "k.h"), "utf8");
  const kernel = new WebAssembly.Instance(new WebAssembly.Module(fs.readFileSync(path.join(cwd, "k.wasm")))).exports;
  const buffer = (name) => allocate(kernel.memory, Number(header.match(`K_${name}_BYTES (\\d+)`)[1]));
  const pointers = ["INPUT", ...(kernel.k_pack ? ["PACKED"] : []), "OUTPUT", "SCRATCH"].map(buffer);
  if (kernel.k_pack) kernel.k_pack(buffer("WEIGHTS"), 0, pointers[1]);
  return () => kernel.k(...pointers);
}

function milliseconds(call) {
  const start = performance.now();
  let calls = 0;
  for (; performance.now() - start < TURN_MS; calls++) call();
  return (performance.now() - start) / calls;
}

const folder = fs.mkdtempSync(path.join(os.tmpdir(), "convgen-wasm-"));
const layers = Object.values(JSON.parse(fs.readFileSync(path.join(here, "layers.json")))).flat();
const leads = [];
console.log(`${os.cpus()[0].model}, Node ${process.version}\n${"layer; times in ms".padEnd(28)}  portable      wasm    lead`);
for (const layer of layers.filter(({ name }) => name.match(process.argv[2] ?? ""))) {
  const calls = ["portable", "wasm"].map((target) => build(layer, target, folder));
  const rounds = Array.from({ length: ROUNDS }, () => calls.map(milliseconds));
  const times = calls.map((_, i) => rounds.map((round) => round[i]).sort((a, b) => a - b)[ROUNDS >> 1]);
  leads.push(times[0] / times[1]);
  console.log(`${layer.name.padEnd(28)}${times.map((ms) => ms.toFixed(3).padStart(10)).join("")}${leads.at(-1).toFixed(2).padStart(7)}x`);
}
const mean = Math.exp(leads.reduce((sum, lead) => sum + Math.log(lead), 0) / leads.length);
console.log(`geometric mean ${mean.toFixed(2)}x, least ${Math.min(...leads).toFixed(2)}x`);
fs.rmSync(folder, { recursive: true });
