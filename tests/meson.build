# Compiling is most of the time that the tests take, hence -O1 and doctest's lighter assertions.
test_options = ['optimization=1']

doctest_main = static_library('main', 'main.cpp', dependencies: deps['doctest'], override_options: ['optimization=0'])
test_dep = declare_dependency(
  compile_args: ['-DDOCTEST_CONFIG_SUPER_FAST_ASSERTS', '-DPLAIT_TESTS="@0@"'.format(meson.current_source_dir())],
  include_directories: ['.', '../bench'],
  link_with: doctest_main,
  dependencies: [plait_compiled_dep, deps['doctest'], eigen_dep],
)

# Random graphs, for the programs with `graphs` in their names.
trials = static_library(
  'trials',
  run_command(list_sources, 'trials', check: true).stdout().replace('tests/', '').split(),
  dependencies: test_dep,
  override_options: test_options,
  build_by_default: false,
)

# For tests/faults/heap.hpp.
wrapped_heap = []
foreach function : ['malloc', 'calloc', 'realloc', 'posix_memalign', 'free', 'pthread_create']
  wrapped_heap += '-Wl,--wrap=' + function
endforeach

# tests/core/dim.cpp becomes the program tests/core-dim.
foreach source : run_command(list_sources, 'tests', check: true).stdout().split()
  program = executable(
    fs.replace_suffix(source, '').substring(6).replace('/', '-'),
    '..' / source,
    dependencies: [source.contains('stablehlo') ? plait_stablehlo_compiled_dep : [], test_dep],
    link_args: source.contains('allocations') ? wrapped_heap : [],
    link_with: source.contains('graphs') ? trials : [],
    override_options: test_options,
  )
  test(source, program, args: '--test-suite-exclude=slow', suite: 'tests', timeout: 300)
endforeach

subdir('cuda')
subdir('fuzz')
subdir('python')
