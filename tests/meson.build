build_facts = declare_dependency(
  compile_args: [
    '-DHAS_LIBTCC=@0@'.format(has_tcc.to_int()),
    '-DIS_SANITISED=@0@'.format((get_option('b_sanitize') != 'none').to_int()),
  ],
)
test_dependencies = [cmocka, internal_dependency, build_facts]

support = static_library(
  'support',
  'support/boards.c',
  'support/emulator.c',
  'support/entry.c',
  'support/generator.c',
  'support/layers.c',
  'support/library.c',
  'support/random_graph.c',
  'support/random_operator.c',
  'support/reference.c',
  'support/shell.c',
  'support/sums.c',
  'support/trials.c',
  c_args: '-D_GNU_SOURCE',
  dependencies: [cmocka, generator_headers],
)

test_environment = environment({
  'CC': ' '.join(cc.cmd_array()),
  'CONVGEN': convgen.full_path(),
  'SIMDE_SHIM': meson.current_source_dir() / 'support' / 'simde.h',
  'PROJECT': meson.project_source_root(),
  'BUILD': meson.project_build_root(),
})

# A sanitised build sanitises the kernels that it generates too.
if get_option('b_sanitize') != 'none'
  test_environment.set('KERNEL_CFLAGS', '-fsanitize=@0@ -fno-sanitize-recover=all'.format(get_option('b_sanitize')))
endif

suites = {
  'cli': ['command', 'examples', 'files', 'outputs', 'run'],
  'cuda': ['cuda'],
  'expr': ['integer_maps', 'scalar_ops'],
  'front': ['quantization', 'reported', 'shapes', 'spec'],
  'graph': ['passes', 'random_graphs'],
  'kernel': ['extremes'],
  'module': ['code', 'streams'],
  'program': ['networks'],
  'runtime': ['library', 'threads'],
  'target': ['arm_encoder', 'encoder', 'printers'],
  'tools': ['check', 'explain', 'translate', 'tune'],
}
foreach folder, names : suites
  foreach name : names
    source = folder / 'test_' + name + '.c'
    program = executable('test_' + name, source, link_with: support, dependencies: test_dependencies)
    test(name, program, env: test_environment, depends: [convgen, examples], timeout: 600)
  endforeach
endforeach

patches = executable('test_patches', 'kernel/test_patches.c', link_with: support, dependencies: test_dependencies)
test('patches', patches, env: test_environment, depends: convgen, suite: 'slow', timeout: 1800)

kernels = executable('test_kernels', 'kernel/test_kernels.c', link_with: support, dependencies: test_dependencies)
foreach target, suite : {'avx512': 'slow', 'portable': 'kernels', 'avx2': 'kernels'}
  test(target, kernels, args: target, env: test_environment, suite: suite, timeout: 1800, priority: 1)
endforeach

integers = executable('test_integers', 'kernel/test_integers.c', link_with: support, dependencies: test_dependencies)
foreach target, suite : {'avx512-vnni': 'slow', 'portable': 'kernels', 'avx2': 'kernels', 'scalar': 'kernels'}
  test('int-' + target, integers, args: target, env: test_environment, suite: suite, timeout: 1800, priority: 1)
endforeach

# By default the slow suite is left out, and the others try a sample of their layers.
add_test_setup('quick', exclude_suites: ['boards', 'slow'], env: ['CONVGEN_TEST_SAMPLE=1'], is_default: true)
add_test_setup('all', exclude_suites: 'boards')

# These need cross compilers and QEMU, so they run only when asked for: scripts/test-boards does that.
add_test_setup('boards')
firmware = executable('test_firmware', 'module/test_firmware.c', link_with: support, dependencies: test_dependencies)
test('firmware', firmware, env: test_environment, depends: convgen, suite: 'boards', timeout: 1800)
foreach board : [['neon', 'aarch64'], ['cortex-m4', 'cortex-m4'], ['cortex-m55', 'cortex-m55'], ['scalar', 'rv32'],
                 ['wasm', 'wasm']]
  test(board[1], kernels, args: board, env: test_environment, suite: 'boards', timeout: 1800)
  test('int-' + board[1], integers, args: board, env: test_environment, suite: 'boards', timeout: 1800)
endforeach
test('int-sdot', integers, args: ['neon-dotprod', 'aarch64'], env: test_environment, suite: 'boards', timeout: 1800)
test('int-cortex-m0', integers, args: ['scalar', 'cortex-m0'], env: test_environment, suite: 'boards', timeout: 1800)

names = executable('test_names', 'module/test_names.c', link_with: support, dependencies: test_dependencies)
foreach target : ['portable', 'native']
  test('names-' + target, names, args: target, env: test_environment, suite: 'slow', timeout: 600)
endforeach
foreach board : [['neon-dotprod', 'aarch64'], ['cortex-m4', 'cortex-m4'], ['cortex-m55', 'cortex-m55']]
  test('names-' + board[1], names, args: board, env: test_environment, suite: 'boards', timeout: 600)
endforeach

# These need clang.
builds = executable('test_builds', 'module/test_builds.c', link_with: support, dependencies: test_dependencies)
foreach arguments : [['portable'], ['avx2'], ['neon-dotprod', 'aarch64'], ['cortex-m4', 'cortex-m4'],
                     ['cortex-m55', 'cortex-m55'], ['scalar', 'cortex-m0'], ['scalar', 'rv32']]
  test('builds-' + arguments[-1], builds, args: arguments, env: test_environment, depends: convgen, suite: 'boards',
       timeout: 1800)
endforeach

if has_tcc
  foreach target, suite : {'avx512': 'slow', 'avx512-vnni': 'slow', 'avx2': 'kernels', 'portable': 'slow'}
    test('int-jit-' + target, integers, args: [target, 'jit'], env: test_environment, suite: suite, timeout: 1800)
  endforeach
  foreach target, suite : {'avx512': 'slow', 'avx2': 'kernels', 'portable': 'slow'}
    test('jit-' + target, kernels, args: [target, 'jit'], env: test_environment, suite: suite, timeout: 1800)
  endforeach

  wrappers = ['-Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=mmap64,--wrap=mprotect']
  if cc.has_function('mmap64')
    memory = executable('test_memory', 'runtime/test_memory.c', link_args: wrappers, dependencies: [cmocka, convgen_dep, build_facts])
    test('memory', memory, timeout: 600)
  endif
endif

executable('hashes', 'hashes.c', link_with: support, dependencies: test_dependencies)
executable('bench_collect', 'bench/collect.c', stopwatch_sources, dependencies: internal_dependency)
executable('bench_fit', 'bench/fit.c', dependencies: internal_dependency)
executable('bench_jit', 'bench/jit.c', dependencies: convgen_dep)
executable('rounds', 'runtime/rounds.c', dependencies: convgen_dep)

foreach reader : ['models', 'npy', 'spec']
  executable(
    'fuzz_' + reader,
    'fuzz' / reader + '.c',
    dependencies: internal_dependency,
    link_args: '-fsanitize=fuzzer',
    build_by_default: false,
  )
endforeach
