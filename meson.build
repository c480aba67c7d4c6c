project(
  'convgen',
  'c',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>= 0.61',
  default_options: ['c_std=c11', 'warning_level=2', 'buildtype=debugoptimized'],
)

# Fused multiply-adds would let the cost model round differently from one machine to the next.
add_project_arguments(
  '-D_XOPEN_SOURCE=700',
  host_machine.system() == 'darwin' ? ['-D_DARWIN_C_SOURCE'] : [], # which alone declares mkdtemp there
  meson.get_compiler('c').get_supported_arguments('-ffp-contract=off'),
  language: 'c',
)

# A wheel must need no library but the C library, so it takes archives where there are any.
builds_wheel = get_option('python')
linking = builds_wheel ? {'static': true} : {}
jansson = dependency('jansson', version: '>= 2.11', kwargs: linking)
iconv = dependency('iconv')

# These are joined into the installed libraries as they are, so they must hold machine code that fits a shared object.
internal_library = {'pic': true, 'gnu_symbol_visibility': 'hidden', 'override_options': ['b_lto=false']}

subdir('templates')
subdir('gen')
subdir('runtime')

installing = {'install': installs}
if builds_wheel
  python = import('python').find_installation(pure: false)
  installing = {'install': true, 'install_dir': python.get_install_dir() / 'convgen'}
  subdir('runtime/python')
endif

convgen = executable('convgen', command_sources, dependencies: internal_dependency, kwargs: installing)
meson.override_find_program('convgen', convgen)

if installs
  install_man('docs/convgen.1')
  install_data('docs/spec.schema.json')
endif

if installs and meson.can_run_host_binaries()
  subdir('examples')
  cmocka = dependency('cmocka', required: get_option('tests'))
  if cmocka.found()
    subdir('tests')
  endif
endif
