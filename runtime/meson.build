cc = meson.get_compiler('c')

# Joining and renaming need a linker like GNU's, which Apple's is not.
objcopy = find_program(host_machine.system() == 'darwin' ? '' : 'objcopy', required: false)
system_dependencies = [
  jansson,
  iconv,
  protobuf,
  dependency('threads'),
  cc.find_library('dl', required: false),
  cc.find_library('m', required: false),
]

# Both libtcc and the generator have plain global names, such as `load`. Each is joined into one object, in which
# objcopy then hides all but the public functions, so that none can clash with a host's.
join = [cc.cmd_array(), '-r', '-nostdlib', '-o', '@OUTPUT@']
join += ['-Wl,-d,--whole-archive', '@INPUT@', '-Wl,--no-whole-archive']

runtime_library = static_library(
  'runtime',
  'cc.c',
  'changes.c',
  'explain.c',
  'kernel.c',
  'layer.c',
  'model.c',
  'run.c',
  'source.c',
  'tensors.c',
  'threads.c',
  c_args: '-DCONVGEN_VERSION="@0@"'.format(meson.project_version()),
  dependencies: [generator_headers, system_dependencies],
  kwargs: internal_library,
)
without_tcc = [static_library('no_tcc', 'no_tcc.c', dependencies: generator_headers, kwargs: internal_library)]

# libtcc is needed as an archive, because some of its calls are renamed: see tcc_arena.h.
fs = import('fs')
tcc_prefix = get_option('libtcc_prefix')
tcc_archive = ''
tcc_flags = []
if tcc_prefix == ''
  tcc_candidates = []
  foreach name : ['libtcc.a', '../../local/lib/libtcc.a', 'tcc/libtcc.a']
    tcc_candidates += run_command(cc.cmd_array(), '-print-file-name=' + name, check: false).stdout().strip()
  endforeach
else
  tcc_candidates = [tcc_prefix / 'lib/libtcc.a', tcc_prefix / 'lib64/libtcc.a', tcc_prefix / 'libtcc.a']
  tcc_flags = ['-isystem', tcc_prefix / 'include', '-isystem', tcc_prefix]
endif
foreach candidate : tcc_candidates
  if tcc_archive == '' and fs.is_absolute(candidate) and fs.is_file(candidate)
    tcc_archive = candidate
  endif
endforeach

tcc_usable = tcc_archive != '' and objcopy.found() and cc.has_header('libtcc.h', args: tcc_flags)
if tcc_prefix != '' and not tcc_usable
  error('libtcc_prefix has no libtcc.a and libtcc.h, or objcopy is missing')
endif
has_tcc = get_option('libtcc').require(tcc_usable, error_message: 'it needs libtcc.a, libtcc.h and objcopy').allowed()

back_end = without_tcc
shared_back_end = without_tcc
shared_has_tcc = false
if has_tcc
  renames = []
  foreach function : ['malloc', 'calloc', 'realloc', 'free', 'mprotect']
    renames += '--redefine-sym=@0@=arena_@0@'.format(function)
  endforeach
  foreach variable : ['stdout', 'stderr', 'environ']
    renames += '--redefine-sym=@0@=private_@0@'.format(variable)
  endforeach
  private_tcc = custom_target(
    input: custom_target(input: tcc_archive, output: 'tcc_joined.o', command: join),
    output: 'tcc_private.o',
    command: [objcopy, '--wildcard', '--keep-global-symbol=tcc_*', renames, '@INPUT@', '@OUTPUT@'],
  )
  with_tcc = static_library(
    'with_tcc',
    'tcc.c',
    'tcc_arena.c',
    private_tcc,
    c_args: ['-D_DEFAULT_SOURCE', tcc_flags],
    dependencies: generator_headers,
    kwargs: internal_library,
  )
  back_end = [with_tcc]

  # Debian's archive is made for programs. With its three variables of libc renamed, it fits a shared object too.
  shared_has_tcc = cc.links(
    'void *tcc_new(void); void *use(void) { return tcc_new(); } void *__wrap_stdout, *__wrap_stderr, *__wrap_environ;',
    args: [
      '-shared',
      '-fPIC',
      '-fvisibility=hidden',
      '-Wl,-z,text,--exclude-libs,ALL,--wrap=stdout,--wrap=stderr,--wrap=environ',
      '-Wl,--whole-archive,' + tcc_archive + ',--no-whole-archive',
    ],
    name: 'libtcc in a shared object',
  )
  if shared_has_tcc
    shared_back_end = back_end
  endif
endif

# For the command and the tests, which also call what the library hides.
internal_dependency = declare_dependency(
  link_whole: [generator_library, runtime_library, back_end],
  dependencies: [generator_headers, system_dependencies],
)

library_parts = {}
foreach kind, end : {'static': back_end, 'shared': shared_back_end}
  archives = [generator_library, runtime_library, end]
  if objcopy.found()
    joined = custom_target(
      input: custom_target(input: archives, output: kind + '_joined.o', command: join),
      output: 'convgen_@0@.o'.format(kind),
      command: [objcopy, '--wildcard', '--keep-global-symbol=convgen_*', '@INPUT@', '@OUTPUT@'],
    )
    library_parts += {kind: {'sources': joined}}
  else
    library_parts += {kind: {'link_whole': archives}}
  endif
endforeach

installs = not meson.is_subproject() and not builds_wheel
static_convgen = static_library('convgen', kwargs: library_parts['static'], install: installs)
shared_convgen = shared_library(
  'convgen',
  kwargs: library_parts['shared'],
  dependencies: system_dependencies,
  version: meson.project_version(),
  install: installs,
  build_by_default: installs,
)

public_headers = include_directories('include')
convgen_dep = declare_dependency(
  link_with: static_convgen,
  include_directories: public_headers,
  dependencies: system_dependencies,
)
meson.override_dependency('convgen', convgen_dep)

if installs
  install_headers('include/convgen.h')

  # With both libraries in one folder, -lconvgen would always find the shared one, which may lack libtcc.
  pkgconfig = import('pkgconfig')
  pkgconfig.generate(
    name: 'convgen',
    description: 'Convolution and pooling kernels, compiled in memory',
    libraries: ['${libdir}/libconvgen.a', '-pthread', '-ldl', '-lm'],
    requires: has_onnx ? ['jansson', 'libprotobuf-c'] : ['jansson'],
  )
  pkgconfig.generate(shared_convgen, name: 'convgen-shared', description: 'convgen as a shared library')
endif

summary(
  {'in the command and the static library': has_tcc, 'in the shared library': shared_has_tcc},
  section: 'libtcc',
  bool_yn: true,
)
