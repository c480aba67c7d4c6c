#include "support/emulator.h"

#if defined(__linux__) && defined(__x86_64__)

#include <math.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>

enum { LANES = 16 };

/* The opcode map, and the opcode within it. Those that narrow differ from others only in their prefix. */
enum code {
    VMOVUPS_LOAD = 0x110,
    VMOVUPS_STORE = 0x111,
    VUNPCKLPS = 0x114,
    VUNPCKHPS = 0x115,
    VSQRTPS = 0x151,
    VADDPS = 0x158,
    VMULPS = 0x159,
    VCVT = 0x15B,
    VSUBPS = 0x15C,
    VMINPS = 0x15D,
    VDIVPS = 0x15E,
    VMAXPS = 0x15F,
    VPSLLD = 0x172, /* or vpsrad, by the reg field */
    KMOVW = 0x190,
    VCMPPS = 0x1C2,
    VPXORD = 0x1EF,
    VPERMPS = 0x216,
    VBROADCASTSS = 0x218,
    VBROADCASTSD = 0x219,
    VBROADCASTF32X4 = 0x21A,
    VFMADD213PS = 0x2A8,
    VFMADD231PS = 0x2B8,
    VPERMILPS = 0x304,
    VRNDSCALEPS = 0x308,
    VEXTRACTPS = 0x317,
    VINSERTF32X4 = 0x318,
    VEXTRACTF32X4 = 0x319,
    VINSERTPS = 0x321,
    VSHUFF32X4 = 0x323,

    VMOVLPS = 0x113,
    VPSRLQ = 0x173,
    VPADDQ = 0x1D4,
    VPMADDWD = 0x1F5,
    VPSUBW = 0x1F9,
    VPSUBD = 0x1FA,
    VPADDD = 0x1FE,
    VPMOVUSDB = 0x211,
    VPMOVSXBW = 0x220,
    VPMOVSXBD = 0x221,
    VPMULDQ = 0x228,
    VPMOVZXBD = 0x231,
    VPMINSD = 0x239,
    VPMAXSD = 0x23D,
    VPMULLD = 0x240,
    VPSRAVD = 0x246,
    VPDPBUSD = 0x250,
    VPDPWSSD = 0x252,
    VPBROADCASTB = 0x278,
    VPEXTRB = 0x314,
    VPINSRB = 0x320,
    VPMOVSDB = 0x421,
};

/* In an integer kernel, a lane in memory may lie at any address. */
typedef union __attribute__((packed)) {
    float value;
    int32_t bits;
    int16_t halves[2];
    uint8_t bytes[4];
} lane;

static lane registers[32][LANES];
static uint16_t masks[8];

struct decoded {
    enum code code;
    int prefix, immediate;
    unsigned mask;
    bool zeroing, in_memory, is_narrow;
    int reg;
    lane *source, *rm;
    const uint8_t *next;
};

static int memory_bytes(const struct decoded *op) {
    enum code code = op->code;
    if (code == VPBROADCASTB || code == VPEXTRB || code == VPINSRB) return 1;
    if (code == VMOVLPS || code == VBROADCASTSD) return 8;
    if (code == VPMOVSXBD || code == VPMOVZXBD || (code == VMOVUPS_STORE && op->is_narrow)) return 16;
    if (code == VPMOVSDB || code == VPMOVUSDB) return 16;
    if (code == VPMOVSXBW) return 32;
    if (code == KMOVW) return 1; /* not EVEX, so its displacement is not scaled */
    if (code == VBROADCASTSS || code == VEXTRACTPS || code == VINSERTPS) return 4;
    return code == VBROADCASTF32X4 || code == VINSERTF32X4 || code == VEXTRACTF32X4 ? 16 : 64;
}

static void decode_operand(struct decoded *decoded, const greg_t *general, int high_bits) {
    static const int bases[] = {REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP, REG_RSI, REG_RDI};
    int mode = *decoded->next >> 6, rm = *decoded->next & 7;
    decoded->reg |= *decoded->next++ >> 3 & 7;
    decoded->in_memory = mode != 3;
    decoded->rm = registers[high_bits | rm];
    if (!decoded->in_memory) return;
    decoded->next += rm == 4;
    int32_t displacement = mode == 1 ? (int8_t)*decoded->next * memory_bytes(decoded) : 0;
    if (mode == 2) memcpy(&displacement, decoded->next, sizeof displacement);
    decoded->next += mode == 2 ? 4 : mode;
    char *base = NULL;
    memcpy((void *)&base, &general[bases[rm]], sizeof base);
    decoded->rm = (lane *)(base + displacement);
}

static struct decoded decode(const uint8_t *bytes, const greg_t *general) {
    struct decoded decoded = {.code = KMOVW, .next = bytes + 3};
    if (bytes[0] == 0xC5 && bytes[2] == 0x90) {
        decode_operand(&decoded, general, 0);
        return decoded;
    }
    int first = ~bytes[1], second = ~bytes[2], third = bytes[3];
    decoded = (struct decoded){.code = (enum code)((bytes[1] & 3) << 8 | bytes[4]),
                               .prefix = bytes[2] & 3,
                               .mask = third & 7 ? masks[third & 7] : 0xFFFF,
                               .zeroing = third >> 7,
                               .is_narrow = !(third & 0x40),
                               .reg = (first >> 7 & 1) << 3 | (first & 0x10),
                               .source = registers[(second >> 3 & 15) | (~third & 8) << 1],
                               .next = bytes + 5};
    if (decoded.code == VPMOVSXBD && decoded.prefix == 2) decoded.code = VPMOVSDB;
    decode_operand(&decoded, general, first >> 2 & 0x18);
    if (decoded.code >> 8 == 3 || decoded.code == VPSLLD || decoded.code == VPSRLQ || decoded.code == VCMPPS)
        decoded.immediate = *decoded.next++;
    return decoded;
}

static lane whole(int32_t bits) {
    return (lane){.bits = bits};
}

static lane moved_lane(const struct decoded *op, int l) {
    const lane *a = op->source, *b = op->rm;
    int quad = l & ~3, within = l & 3;
    switch (op->code) {
    case VMOVUPS_LOAD: return b[l];
    case VBROADCASTSS: return b[0];
    case VBROADCASTSD: return b[l & 1];
    case VBROADCASTF32X4: return b[within];
    case VUNPCKLPS: return (l & 1 ? b : a)[quad + within / 2];
    case VUNPCKHPS: return (l & 1 ? b : a)[quad + 2 + within / 2];
    case VPERMPS: return b[a[l].bits & 15];
    case VPERMILPS: return b[quad + (op->immediate >> 2 * within & 3)];
    case VSHUFF32X4: return (l < 8 ? a : b)[4 * (op->immediate >> quad / 2 & 3) + within];
    case VINSERTF32X4: return l / 4 == (op->immediate & 3) ? b[within] : a[l];
    case VINSERTPS: return l >= 4 ? whole(0) : l == (op->immediate >> 4 & 3) ? b[0] : a[l];
    default: abort();
    }
}

static int32_t signed_byte(uint8_t byte) {
    return byte - (byte & 0x80) * 2;
}

static lane half_of_pair(const struct decoded *op, int l) {
    uint64_t a = 0, b = 0;
    memcpy(&a, &op->source[l & ~1], sizeof a);
    memcpy(&b, &op->rm[l & ~1], sizeof b);
    uint64_t product = (uint64_t)((int64_t)op->source[l & ~1].bits * op->rm[l & ~1].bits);
    return whole((int32_t)((op->code == VPADDQ    ? a + b
                            : op->code == VPMULDQ ? product
                                                  : b >> op->immediate) >>
                           32 * (l & 1)));
}

/* False if the instruction is not one that reads single bytes of its operand. */
static bool lane_from_bytes(const struct decoded *op, int l, lane *result) {
    const uint8_t *bytes = (const uint8_t *)op->rm;
    *result = l < 4 && op->code == VPINSRB ? op->source[l] : whole(0);
    switch (op->code) {
    case VPMOVSXBD: result->bits = signed_byte(bytes[l]); return true;
    case VPMOVZXBD: result->bits = bytes[l]; return true;
    case VPBROADCASTB: memset(result, l < 4 ? bytes[0] : 0, sizeof *result); return true;
    case VPMOVSXBW:
        for (int i = 0; i < 2; i++) result->halves[i] = (int16_t)signed_byte(bytes[2 * l + i]);
        return true;
    case VPINSRB:
        if (op->immediate / 4 == l) result->bytes[op->immediate % 4] = bytes[0];
        return true;
    default: return false;
    }
}

static lane integer_lane(const struct decoded *op, int l) {
    lane a = op->source[l], b = op->rm[l];
    int64_t sum = registers[op->reg][l].bits;
    int64_t pairs = (int64_t)a.halves[0] * b.halves[0] + (int64_t)a.halves[1] * b.halves[1];
    switch (op->code) {
    case VPADDD: return whole((int32_t)((int64_t)a.bits + b.bits));
    case VPSUBD: return whole((int32_t)((int64_t)a.bits - b.bits));
    case VPMULLD: return whole((int32_t)((int64_t)a.bits * b.bits));
    case VPMINSD: return a.bits < b.bits ? a : b;
    case VPMAXSD: return a.bits > b.bits ? a : b;
    case VPSRAVD: return whole(a.bits >> ((uint32_t)b.bits < 32 ? b.bits : 31));
    case VPMADDWD: return whole((int32_t)pairs);
    case VPDPWSSD: return whole((int32_t)(sum + pairs));
    case VPSUBW: return (lane){.halves = {(int16_t)(a.halves[0] - b.halves[0]), (int16_t)(a.halves[1] - b.halves[1])}};
    case VPDPBUSD:
        for (int i = 0; i < 4; i++) sum += (int64_t)a.bytes[i] * signed_byte(b.bytes[i]);
        return whole((int32_t)sum);
    case VPADDQ:
    case VPMULDQ:
    case VPSRLQ: return half_of_pair(op, l);
    default: return moved_lane(op, l);
    }
}

static lane computed_lane(const struct decoded *op, int l) {
    lane result;
    if (lane_from_bytes(op, l, &result)) return result;
    if (op->code == VRNDSCALEPS) return (lane){floorf(op->rm[l].value)};
    if (op->code == VMOVUPS_LOAD || op->code > VFMADD231PS || (op->code >= VBROADCASTSS && op->code <= VBROADCASTF32X4))
        return moved_lane(op, l);
    float to = registers[op->reg][l].value, a = op->source[l].value, b = op->rm[l].value;
    switch (op->code) {
    case VADDPS: return (lane){a + b};
    case VSUBPS: return (lane){a - b};
    case VMULPS: return (lane){a * b};
    case VDIVPS: return (lane){a / b};
    case VSQRTPS: return (lane){sqrtf(b)};
    case VMINPS: return (lane){a < b ? a : b};
    case VMAXPS: return (lane){a > b ? a : b};
    case VFMADD213PS: return (lane){fmaf(a, to, b)};
    case VFMADD231PS: return (lane){fmaf(a, b, to)};
    case VPXORD: return whole(op->source[l].bits ^ op->rm[l].bits);
    case VPSLLD:
        return whole(op->reg == 4 ? op->rm[l].bits >> op->immediate
                                  : (int32_t)((uint32_t)op->rm[l].bits << op->immediate));
    case VCVT:
        return op->prefix ? whole((int32_t)(op->prefix == 1 ? nearbyintf(b) : b)) : (lane){(float)op->rm[l].bits};
    default: return integer_lane(op, l);
    }
}

static void write_to_operand(const struct decoded *op) {
    lane from[LANES];
    memcpy(from, registers[op->reg], sizeof from);
    int count = memory_bytes(op) / 4;
    if (!op->in_memory) memset(op->rm, 0, sizeof from);
    for (int l = 0; l < count; l++)
        if (op->mask >> l & 1) op->rm[l] = from[(op->immediate & 3) * count + l];
}

static void write_bytes(const struct decoded *op) {
    uint8_t bytes[sizeof registers[0]] = {0};
    for (int l = 0; l < LANES; l++) {
        int32_t value = registers[op->reg][l].bits;
        if (op->code == VPMOVSDB)
            bytes[l] = (uint8_t)(value < INT8_MIN ? INT8_MIN : value > INT8_MAX ? INT8_MAX : value);
        if (op->code == VPMOVUSDB) bytes[l] = (uint8_t)((uint32_t)value > UINT8_MAX ? UINT8_MAX : value);
    }
    if (op->code == VPEXTRB)
        memcpy(op->rm, (const uint8_t *)registers[op->reg] + op->immediate, 1);
    else if (!op->in_memory)
        memcpy(op->rm, bytes, sizeof bytes);
    for (int l = 0; l < LANES && op->code != VPEXTRB && op->in_memory; l++)
        if (op->mask >> l & 1) ((uint8_t *)op->rm)[l] = bytes[l];
}

static void write_to_register(const struct decoded *op) {
    lane *to = op->code == VPSLLD || op->code == VPSRLQ ? op->source : registers[op->reg], result[LANES];
    for (int l = 0; l < LANES; l++)
        result[l] = op->mask >> l & 1 ? computed_lane(op, l) : op->zeroing ? whole(0) : to[l];
    memcpy(to, result, sizeof result);
}

/* Kernels ask only whether lanes are equal, which is 0, or less. */
static void write_to_mask(const struct decoded *op) {
    masks[op->reg] = 0;
    for (int l = 0; l < LANES; l++) {
        float a = op->source[l].value, b = op->rm[l].value;
        if (op->immediate ? a < b : a == b) masks[op->reg] |= (uint16_t)(1U << l);
    }
}

static void on_trap(int signal, siginfo_t *information, void *context) {
    (void)signal;
    greg_t *general = ((ucontext_t *)context)->uc_mcontext.gregs;
    const uint8_t *next = information->si_addr;

    /* A trap takes microseconds, so one serves for all the vector instructions in a row. */
    while (next[0] == 0x62 || (next[0] == 0xC5 && next[2] == 0x90)) {
        struct decoded op = decode(next, general);
        if (op.code == KMOVW)
            masks[op.reg] = (uint16_t)op.rm->bits;
        else if (op.code == VMOVUPS_STORE || op.code == VMOVLPS || op.code == VEXTRACTPS || op.code == VEXTRACTF32X4)
            write_to_operand(&op);
        else if (op.code == VCMPPS)
            write_to_mask(&op);
        else if (op.code == VPEXTRB || op.code == VPMOVSDB || op.code == VPMOVUSDB)
            write_bytes(&op);
        else
            write_to_register(&op);
        next = op.next;
    }
    if (next == information->si_addr) abort();
    general[REG_RIP] = (greg_t)next;
}

bool emulate_avx512(void) {
    struct sigaction action = {.sa_sigaction = on_trap, .sa_flags = SA_SIGINFO};
    return sigaction(SIGILL, &action, NULL) == 0;
}

#else

bool emulate_avx512(void) {
    return false;
}

#endif
