#include "target/headers.h"

#include "base/identifier.h"

/* <immintrin.h> includes <stdlib.h>, and with it these names from POSIX and BSD. */
static const char x86_names[] =
    "bit_[[:upper:]]* bit_3DNOW* bit_x2APIC bit_xTPR signature_[[:upper:]]*_e[bcd]x BIG_ENDIAN BYTE_ORDER EXIT_FAILURE"
    " EXIT_SUCCESS FD_CLR FD_ISSET FD_SET FD_SETSIZE FD_ZERO LITTLE_ENDIAN MB_CUR_MAX NFDBITS PDP_ENDIAN RAND_MAX"
    " WCONTINUED WEXITED WEXITSTATUS WIF*ED WNOHANG WNOWAIT WSTOPPED WSTOPSIG WTERMSIG WUNTRACED a64l aligned_alloc"
    " alloca arc4random* at_quick_exit atoll [bl]e[136][246]toh hto[bl]e[136][246] blkcnt_t blksize_t [cd]addr_t"
    " clearenv clock_t clockid_t dev_t [dejlmns]rand48* [efg]cvt [ef]cvt_r q[efg]cvt* fd_mask fd_set fs*cnt_t fsid_t"
    " getloadavg getsubopt [gpu]id_t id_t initstate initstate_r ino_t key_t l64a lcong48* llabs lldiv lldiv_t loff_t"
    " mblen mbstowcs mbtowc mk[ds]temp mkstemps mktemp mode_t nlink_t off_t on_exit pselect pthread_t pthread_*_t"
    " putenv quad_t quick_exit rand_r random_r reallocarray register_t rpmatch seed48* setenv setstate setstate_r"
    " sigset_t srandom srandom_r strtof strtol[dl] strtoq strtou[lq] strtoull suseconds_t timer_t u_char u_int"
    " u_int*_t u_long u_quad_t u_short unsetenv valloc wcstombs wctomb";

/* nvcc includes those too, with CUDA's own types and functions and the rest of <math.h> and <time.h>. */
static const char cuda_names[] =
    "cuda[[:upper:]]* CUDA* CUuuid libraryPropertyType dim3 threadIdx blockIdx blockDim gridDim warpSize char[1-4] "
    "uchar[1-4] short[1-4] ushort[1-4]"
    " int[1-4] uint[1-4] long[1-4] ulong[1-4] longlong[1-4] ulonglong[1-4] float[1-4] "
    "double[1-4] min max umin umax llm[ai][xn]"
    " norm norm[f34]* normcdf* rnorm* rsqrt rsqrtf rcbrt* rhypot* sincos* sinpi* cospi* "
    "erfc* erfinv* exp10* [lt]gamma* log1p* logb"
    " a[cst][aio][ns]h copysign* fdim fdivide* finite frexp ldexp modf nearbyint* "
    "nextafter* scalb* clock clock64 time timezone"
    " daylight assert stdin stdout stderr INFINITY NAN EOF M_PI M_E";

static const char wasm_names[] = "v128_t wasm_[fiuv][1368]*";

static const char arm_types[] = "float[136]*_t bfloat16*_t poly[1368]*_t";
static const char neon_names[] = "splat_lane* splatq_lane*";
static const char helium_names[] = "asrl lsll mve_pred16_t sqrshr* [su]qshl [su]qshll [su]rshr [su]rshrl uqrshl* vpnot";

/* Arm's intrinsics run to thousands. Each starts with one of these, and has a type or a `q` after the operation. Both
 * must hold, since a model may well be called vww_s8. */
static const char arm_operations[] =
    "vab[ads]* vad[cd]* vaes* vand* vbca* vbf[dm]* vbic* vbrs* vbsl* vca[dgl]* vceq* vcg[et]* vcl[estz]* vcm[lpu]*"
    " vcnt* vco[mp]* vcre* vctp* vcvt* vddu* vdiv* vdot* vdup* vdwd* veor* vext* vfm[als]* vget* vhad* vhca* vhsu*"
    " vidu* viwd* vld[1234r]* vmax* vmin* vml[as]* vmml* vmov* vmul* vmvn* vneg* vor[nr]* vpad* vpm[ai]* vpse*"
    " vqa[bd]* vqdm* vqmo* vqne* vqr[ds]* vqs[hu]* vqtb* vra[dx]* vrbi* vre[civ]* vrha* vrm[lu]* vrnd* vrs[hqru]*"
    " vsbc* vset* vsh[alr]* vsli* vsm[34]* vsq[ar]* vsr[ai]* vst[1234r]* vsu[bd]* vtb[lx]* vtrn* vtst* vuni* vuqa*"
    " vus[dm]* vuzp* vxar* vzip*";
static const char arm_endings[] = "*q *q_* *_[fpsu]8* *_[fpsu]16* *_[fpsu]32* *_[fpsu]64* *_p128 *_bf16*";

static bool is_arm_name(const char *name) {
    return matches_any(arm_types, name) || (matches_any(arm_operations, name) && matches_any(arm_endings, name));
}

static const char *headers_with(const char *name, const struct isa *isa) {
    if (isa->intrinsics) return matches_any(x86_names, name) ? "<immintrin.h> or <cpuid.h>" : NULL;
    if (isa == &wasm_isa) return matches_any(wasm_names, name) ? "<wasm_simd128.h>" : NULL;
    if (isa == &cortex_m55_isa) return is_arm_name(name) || matches_any(helium_names, name) ? "<arm_mve.h>" : NULL;
    bool has_neon = isa == &neon_isa || isa == &neon_dotprod_isa;
    return has_neon && (is_arm_name(name) || matches_any(neon_names, name)) ? "<arm_neon.h>" : NULL;
}

bool check_name(const char *name, const struct isa *isa, convgen_error *error) {
    const char *headers = headers_with(name, isa);
    return !headers ||
           REFUSE(error, "name: \"%s\" is taken by %s, which the target %s includes; give another with --name", name,
                  headers, isa->name);
}

bool check_cuda_name(const char *name, convgen_error *error) {
    return (!matches_any(x86_names, name) && !matches_any(cuda_names, name)) ||
           REFUSE(error, "name: \"%s\" is taken by the headers that nvcc includes; give another with --name", name);
}
