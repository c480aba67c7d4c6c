# The Python package. `pip install` builds it, by way of pyproject.toml.
if not shared_has_tcc
  warning('there is no libtcc.a that fits a shared object, so the package will compile with cc')
endif

hiding = cc.get_supported_link_arguments('-Wl,--exclude-libs,ALL', '-Wl,--wrap=stdin')
python.extension_module(
  '_native',
  'native/kernel.c',
  'native/layer.c',
  'native/model.c',
  'native/module.c',
  'native/stdin.c',
  c_args: '-DHAS_LIBTCC=@0@'.format(shared_has_tcc.to_int()),
  include_directories: public_headers,
  dependencies: [python.dependency(), system_dependencies],
  link_args: hiding,
  subdir: 'convgen',
  install: true,
  kwargs: library_parts['shared'],
)

python.install_sources('_convgen_command.py')
python.install_sources(
  'convgen/__init__.py',
  'convgen/__main__.py',
  'convgen/_explanation.py',
  'convgen/_files.py',
  'convgen/_kernel.py',
  'convgen/_model.py',
  'convgen/_native.pyi',
  'convgen/_network.py',
  'convgen/_options.py',
  'convgen/_references.py',
  'convgen/_tensors.py',
  'convgen/_verify.py',
  'convgen/py.typed',
  subdir: 'convgen',
)
