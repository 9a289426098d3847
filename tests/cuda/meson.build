# These need the CUDA Toolkit's headers and NVRTC, and no GPU: their kernels run on the stand-in.
toolkit = get_option('toolkit')
fibers = cxx.find_library('boost_context', required: false)
cuda_environment = {}
if not fs.exists(toolkit / 'include/nvrtc.h') or not fibers.found()
  message('tests/cuda is left out: it needs the CUDA Toolkit (-Dtoolkit) and Boost.Context')
  subdir_done()
endif
toolkit_headers = declare_dependency(compile_args: '-isystem' + toolkit / 'include')

stand_in = shared_module(
  'stand_in',
  run_command(list_sources, 'stand_in', check: true).stdout().replace('tests/cuda/', '').split(),
  cpp_args: [
    '-DSTAND_IN_SOURCES="@0@"'.format(meson.current_source_dir() / 'stand_in'),
    '-DSTAND_IN_STORE="@0@"'.format(meson.current_build_dir() / 'store'),
    '-DSTAND_IN_TOOLKIT_LIBRARIES="@0@"'.format(toolkit / (fs.exists(toolkit / 'lib64') ? 'lib64' : 'lib')),
  ],
  dependencies: [toolkit_headers, fibers, dependency('dl'), dependency('threads')],
  override_options: test_options,
)
cuda_environment = {
  'PLAIT_CUDA_DRIVER': stand_in.full_path(),
  'PLAIT_NVRTC': stand_in.full_path(),
  'PLAIT_CUBLAS': stand_in.full_path(),
  'PLAIT_CACHE_DIR': '',
}

# tests/cuda/simulated/faults.cpp becomes the program tests/cuda/simulated-faults.
foreach source : run_command(list_sources, 'cuda', check: true).stdout().split()
  program = executable(
    fs.replace_suffix(source, '').substring(11).replace('/', '-'),
    '../..' / source,
    dependencies: [
      source.contains('stablehlo') ? plait_stablehlo_compiled_dep : [],
      test_dep,
      plait_cuda_compiled_dep,
      toolkit_headers,
    ],
    link_with: source.contains('graphs') ? trials : [],
    # They spend their time building kernels, and not running.
    override_options: ['optimization=0'],
  )
  test(
    source,
    program,
    args: '--test-suite-exclude=slow',
    env: cuda_environment,
    depends: stand_in,
    suite: 'cuda',
    timeout: 600,
  )
endforeach
