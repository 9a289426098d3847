project(
  'plait',
  'cpp',
  version: '0.1.0',
  meson_version: '>= 1.0',
  default_options: ['cpp_std=c++20', 'optimization=2', 'debug=false', 'warning_level=2', 'pkgconfig.relocatable=true'],
)

cxx = meson.get_compiler('cpp')
standalone = not meson.is_subproject()
wheel = standalone and get_option('wheel')

fs = import('fs')
python = find_program('python3')
# Prints the sources of one kind of program, so that no list is kept by hand. `tools/dev` notices a new file by itself;
# with plain Meson, run `meson setup --reconfigure`.
list_sources = [python, files('tools/devtool/sources.py')]
stablehlo_sources = run_command(list_sources, 'stablehlo', check: true).stdout().split()

# What can be compiled once. A line here gives libplait_x.a, the variable plait_x_compiled_dep, `plait-x-compiled` for
# Meson and pkg-config, and plait::x-compiled for CMake. A program links only the files that it uses.
engines = {
  'plait': {
    'needs': 'plait',
    'sources': ['src/engine.cpp', 'src/op_table.cpp', 'src/reducer_table.cpp', 'src/grad_engine.cpp'],
  },
  'plait-cuda': {'needs': 'plait-compiled', 'sources': 'src/cuda_engine.cpp'},
}

# Of the library, only <plait/stablehlo.hpp> needs Eigen. Without it, that front end's packages are left out.
needs_eigen = standalone and (get_option('bench') or get_option('tests'))
eigen_dep = dependency(
  'eigen3',
  version: '>= 3.4',
  include_type: 'system',
  required: needs_eigen or get_option('command').enabled() or wheel or get_option('python') != '',
)
if eigen_dep.found()
  engines += {'plait-stablehlo': {'needs': 'plait-compiled', 'sources': stablehlo_sources, 'built_with': eigen_dep}}
else
  message('The StableHLO front end and the command are left out: they need Eigen 3.4 or later')
  plait_stablehlo_compiled_dep = disabler()
endif

march = get_option('march')
if march == 'auto'
  march = standalone and not wheel ? 'native' : ''
endif
march_args = march == '' ? [] : ['-march=' + march]

if standalone
  add_project_arguments(march_args, '-Wconversion', language: 'cpp')
  parent_args = []
else
  # A check sees the parent's standard, which must not be lowered if it is a later one.
  has_standard = cxx.compiles('static_assert(__cplusplus >= 202002L, "");', name: 'C++20')
  parent_args = march_args + (has_standard ? [] : ['-std=c++20'])
endif

# Each library comes from pkg-config, or else from the compiler's own search path, or else from its wrap.
libraries = {
  'xsimd': {
    'version': '>= 8.1',
    'header': 'xsimd/config/xsimd_config.hpp',
    'new_enough': 'XSIMD_VERSION_MAJOR * 100 + XSIMD_VERSION_MINOR >= 801',
    # Debian's CMake package for xsimd links xtl, which it does not depend on.
    'cmake': '_plait_find_header(xsimd xsimd/xsimd.hpp @0@)',
  },
  'fmt': {
    'version': '>= 9.1',
    'header': 'fmt/core.h',
    'new_enough': 'FMT_VERSION >= 90100',
    'header_only_args': '-DFMT_HEADER_ONLY',
    'cmake': '_plait_find_target(fmt fmt::fmt @0@)',
  },
}
required_libraries = libraries.keys()
if standalone and get_option('tests')
  libraries += {
    'doctest': {'version': '>= 2.4.9', 'header': 'doctest/doctest.h', 'new_enough': 'DOCTEST_VERSION >= 20409'},
  }
endif

deps = {}
foreach name, library : libraries
  found = dependency(name, version: library['version'], method: 'pkg-config', required: false)
  if not found.found()
    probe = '#include <@0@>\nstatic_assert(@1@, "");'.format(library['header'], library['new_enough'])
    if cxx.compiles(probe, name: library['header'])
      found = declare_dependency(compile_args: library.get('header_only_args', []))
    else
      found = dependency(name, version: library['version'])
    endif
  endif
  deps += {name: found.as_system()}
endforeach

# Header-only. `dl` is for <plait/cuda.hpp>, which loads the driver and NVRTC at run time.
plait_dep = declare_dependency(
  compile_args: parent_args,
  include_directories: 'include',
  dependencies: [deps['xsimd'], deps['fmt'], dependency('threads'), dependency('dl')],
)
meson.override_dependency('plait', plait_dep)
if eigen_dep.found()
  plait_stablehlo_dep = declare_dependency(dependencies: [plait_dep, eigen_dep])
  meson.override_dependency('plait-stablehlo', plait_stablehlo_dep)
endif

# A wheel builds the engines once for each instruction set, and holds nothing for C++.
if wheel
  engine_sources = []
  foreach name, engine : engines
    engine_sources += files(engine['sources'])
  endforeach
  subdir('tools/python')
  subdir_done()
endif

installs_engines = standalone and get_option('compiled')
foreach name, engine : engines
  base = declare_dependency(
    compile_args: '-DPLAIT_COMPILED',
    dependencies: get_variable(engine['needs'].underscorify() + '_dep'),
  )
  archive = static_library(
    name.underscorify(),
    engine['sources'],
    # Otherwise position-independent code may inline none of the engine's functions into another.
    cpp_args: meson.get_compiler('cpp').get_supported_arguments('-fno-semantic-interposition'),
    dependencies: [base.partial_dependency(compile_args: true, includes: true), engine.get('built_with', [])],
    build_by_default: installs_engines,
    install: installs_engines,
  )
  compiled = declare_dependency(link_with: archive, dependencies: base)
  set_variable(name.underscorify() + '_compiled_dep', compiled)
  meson.override_dependency(name + '-compiled', compiled)
endforeach

if not standalone
  subdir_done()
endif

subdir('packaging')

# The command is declared here so that it lies at the top of the build folder.
command_deps = [
  dependency('CLI11', version: '>= 2.1', include_type: 'system', required: get_option('command')),
  dependency('zlib', required: get_option('command')),
]
if command_deps[0].found() and command_deps[1].found()
  # `plait compile` writes the library's sources into each project, so the command holds them.
  carried = custom_target(
    output: 'carried.cpp',
    depfile: 'carried.d',
    command: [python, files('tools/devtool/carry.py'), '@OUTPUT@', '@DEPFILE@'],
  )
  executable(
    'plait',
    [run_command(list_sources, 'command', check: true).stdout().split(), carried],
    cpp_args: '-DPLAIT_VERSION="@0@"'.format(meson.project_version()),
    dependencies: [plait_stablehlo_compiled_dep, plait_cuda_compiled_dep, command_deps],
    install: true,
  )
  # Only a standalone project builds these. This tells clang-tidy and editors how.
  static_library(
    'standalone_runtime',
    ['tools/standalone/runtime/library.cpp', 'tools/standalone/runtime/model.cpp', 'tools/standalone/runtime/program.cpp'],
    include_directories: ['tools/cli', 'tools/standalone'],
    dependencies: plait_stablehlo_compiled_dep,
    build_by_default: false,
  )
endif

if get_option('python') != ''
  subdir('tools/python')
endif

subdir('examples')
if get_option('tests')
  subdir('tests')
  subdir('docs')
endif
if get_option('bench')
  subdir('bench')
endif
