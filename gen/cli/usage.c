/* What --help prints. */
#include "cli/arguments.h"

/* In parts, since C compilers need not take a string of more than 4095 characters. */
static const char commands[] =
    "Usage: convgen SPEC [-o kernel.c]                write C for the layer or the network that SPEC describes\n"
    "       convgen explain SPEC [--json | --svg]     show why it has its shape, and what it costs\n"
    "       convgen explain SPEC --as FRAMEWORK       translate it for another framework\n"
    "       convgen check SPEC --input x.npy --expect y.npy\n"
    "                                                 say whether y.npy is right, and if not, what was misread\n"
    "       convgen run SPEC --input x.npy -o y.npy   compile it in memory and run it\n"
    "       convgen bench SPEC [--json]               compile it in memory and time it\n"
    "       convgen tune SPEC [-o schedule.json]      time many schedules, and save the fastest\n"
    "       convgen import MODEL -o DIR               write a model out as a spec and .npy files\n"
    "       convgen quantize MODEL --calibration x.npy -o DIR\n"
    "                                                 the same in int8, with each layer's error\n"
    "       convgen verify MODEL                      compare it with ONNX Runtime or LiteRT; only after pip install\n"
    "\n"
    "SPEC is a .onnx or .tflite model, a JSON file, or - for standard input:\n"
    "  {\"op\": \"conv\", \"input\": [1, 3, 224, 224], \"out_channels\": 64, \"kernel\": 7, \"strides\": 2,\n"
    "   \"padding\": \"same_upper\", \"activation\": \"relu\"}\n";

static const char options[] =
    "Options:\n"
    "  -o FILE             where to write; C gets a header beside it, and goes to standard output by default\n"
    "  --target TARGET     portable (plain C99), scalar (the same for small cores), avx2, avx512, avx512-vnni,\n"
    "                      neon, neon-dotprod, cortex-m4, cortex-m55, wasm; native: this machine's best;\n"
    "                      or auto: one file that picks AVX-512, AVX2, NEON or plain C when it runs;\n"
    "                      or cuda: CUDA C, for one float32 layer.\n"
    "                      The default is portable for written C, and native for run, bench and tune\n"
    "  --cpu NAME          whose costs the planner uses: zen3, zen4, skylake, generic, or native. The default is\n"
    "                      native for the target native, and else generic. For cuda: sm_75, sm_80, sm_86, sm_89, "
    "sm_90\n"
    "  --unroll MODE       auto (the default), or full: no loops, for small layers\n"
    "  --optimize GOAL     speed (the default); size: compact loops, and weights of about their own size;\n"
    "                      or ram: the least scratch, for up to about 15% more time\n"
    "  --threads N         spread each call over N threads; written C needs -fopenmp for that\n"
    "  --exact             only direct sums: no Winograd, which rounds more and spreads a NaN to its neighbours\n"
    "  --max-scratch BYTES use at most this much scratch; K, M or G may follow the number\n"
    "  --schedule FILE     follow what tune saved, for the target that it was tuned for\n"
    "  --budget SECONDS    for tune: how long to search; the default is 10\n"
    "  --name NAME         the prefix of all that is generated; the default is the \"name\" key, or a file's stem\n"
    "  --depfile FILE      also write a Make rule that lists the spec, its weights and the schedule\n"
    "  --input FILE        for run and check: the input, as .npy or ONNX's .pb; repeat it if there are more\n"
    "  --weights FILE      for run and check: the weights, unless the spec bakes them in\n"
    "  --bias FILE         for run and check: likewise the bias\n"
    "  --expect FILE       for check: the output that another runtime gave\n"
    "  --tolerance SHARE   for check: how far floats may differ, as a share of the largest; the default is 1e-4\n"
    "  --compiler NAME     for run, bench and tune: tcc (built in; the default), or cc: the one that $CC names\n"
    "  --json              for explain, check, bench and quantize: print one JSON object\n"
    "  --as FRAMEWORK      for explain: onnx, pytorch, tensorflow, keras or tflite\n"
    "  --svg [FILE.svg]    for explain: draw it\n"
    "  --self-test         add a function that checks the code against known answers, on the machine that runs it\n"
    "  --dump PASS         print the graph or the program after a pass, from build to place, and write no C\n"
    "  --schema            print the JSON Schema of specs, for editors\n"
    "  --operators         list the operators that models and networks may have\n"
    "  -h, --help          show this\n"
    "  --version           show the version\n";

static const char network_options[] =
    "Options for networks:\n"
    "  --share-io             give the inputs and outputs places in the scratch, which the call then reuses\n"
    "  --stream               turn a causal or sliding-window model into a stream with a state\n"
    "  --block FRAMES         the frames that a call of that stream takes\n"
    "  --time-axis N          the input's axis that it runs along; the default is the first that a convolution does\n"
    "  --image                have the input that is a picture take uint8 pixels, with the channels last\n"
    "  --mean M, --scale S    the model then gets (pixel - M) * S; each may be a list, with a number for each channel\n"
    "  --calibration FILE     for quantize: sample inputs, stacked along the first axis; one file for each input\n"
    "  --weights-file [FILE]  keep the weights out of the C; the default is beside it, and ends in .weights\n"
    "  --portable-weights FILE  the same as the model stores them, for any target and input size; _pack expands them\n"
    "  --output NAME          end at this tensor; may be repeated. For a single layer it means -o\n"
    "  --start NAME           make this inner tensor of a model an input; may be repeated\n"
    "  --operator OP=FUNCTION[:SHAPE]  have a C function of yours compute one of a model's operators\n"
    "  --step N               for explain and check: take one step of explain's table as a layer\n"
    "  --steps                for bench: each step's time, and its share of the whole and of the machine's limit\n"
    "  --skip PASS            leave out an optimisation, such as fuse-maps or strips; may be repeated\n"
    "  --input-shape SHAPE    fix a model's open sizes, as 1,3,224,224; NAME=SHAPE if it has several inputs\n"
    "  --constant NAME=FILE   bind one of a model's inputs to a .npy or .pb file\n"
    "  --signature NAME       which of a TFLite model's signatures to take; the default is serving_default\n"
    "  --tensors              for explain: list a model's tensors, also if it is refused\n"
    "\n"
    "Exit status: 0; 1 for a refused spec, a failed read or write, or a wrong output in check; 2 for wrong usage.\n";

struct text usage(void) {
    struct text text = {0};
    text_printf(&text, "%s\n%s\n%s", commands, options, network_options);
    return text;
}
