test_dependencies = [cmocka, internal_dependency]

support = static_library(
  'support',
  'support/generator.c',
  'support/layers.c',
  'support/library.c',
  'support/reference.c',
  'support/shell.c',
  'support/trials.c',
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

foreach name : ['code', 'command', 'examples', 'reported', 'shapes', 'spec']
  program = executable('test_' + name, 'test_' + name + '.c', link_with: support, dependencies: test_dependencies)
  test(name, program, env: test_environment, depends: [convgen, stem_example], timeout: 600)
endforeach

kernels = executable('test_kernels', 'test_kernels.c', link_with: support, dependencies: test_dependencies)
foreach target, suite : {'avx512': 'slow', 'portable': 'slow', 'avx2': 'kernels'}
  test(target, kernels, args: target, env: test_environment, suite: suite, timeout: 1800, priority: 1)
endforeach

executable('bench_jit', 'bench/jit.c', dependencies: convgen_dep)
