# Each C++ contender is a module that harness/native.py loads, so that all of them run in one process.
contenders = {
  'plait': plait_compiled_dep,
  'twins': plait_compiled_dep,
  'loaded': plait_stablehlo_compiled_dep,
  'models': plait_stablehlo_compiled_dep,
  'eigen': eigen_dep,
  'eigen_tensor': eigen_dep,
  'xtensor': [dependency('xtensor', include_type: 'system', required: false, disabler: true), deps['xsimd']],
  'stream': plait_dep,
  'arithmetic': [plait_dep, eigen_dep, deps['xsimd']],
  'peak': deps['xsimd'],
}
in_two_files = ['eigen_tensor', 'xtensor']

foreach name, library : contenders
  stem = 'contenders' / name
  shared_module(
    'bench_' + name,
    'contenders/job.cpp',
    name in in_two_files ? [stem / 'classic.cpp', stem / 'applied.cpp'] : stem + '.cpp',
    # Like Plait, the floor rounds a product before it adds it.
    cpp_args: name == 'arithmetic' ? '-ffp-contract=off' : [],
    name_prefix: '',
    name_suffix: 'so',
    gnu_symbol_visibility: 'inlineshidden',
    dependencies: [library, dependency('threads')],
    build_by_default: false,
  )
endforeach

# The harness times the compiler on these by itself. Here they are only kept compiling, which needs no optimiser.
static_library(
  'compile_time',
  'compile_time/plait.cpp',
  'compile_time/eigen.cpp',
  dependencies: [plait_compiled_dep, eigen_dep],
  override_options: ['optimization=0'],
  build_by_default: false,
)
