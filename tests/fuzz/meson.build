# tests/fuzz/npy.cpp becomes the program tests/fuzz/npy: a doctest program, or libFuzzer's in a build that is made for it.
is_fuzzer = '-fsanitize=fuzzer-no-link' in get_option('cpp_args')
drivers = {}
foreach name : ['libfuzzer', 'replay']
  drivers += {
    name: static_library(
      name,
      'drivers' / name + '.cpp',
      dependencies: test_dep,
      override_options: test_options,
      build_by_default: false,
    ),
  }
endforeach

needs = {
  'stablehlo': [plait_stablehlo_compiled_dep, plait_cuda_compiled_dep],
  'kernel_cache': plait_cuda_compiled_dep,
  'npz': dependency('zlib', required: false, disabler: true),
  'safetensors': bert_readers_dep,
}
foreach source : run_command(list_sources, 'fuzz', check: true).stdout().split()
  program = executable(
    fs.stem(source),
    '../..' / source,
    dependencies: [needs.get(fs.stem(source), []), test_dep],
    link_whole: drivers[is_fuzzer ? 'libfuzzer' : 'replay'],
    link_args: is_fuzzer ? '-fsanitize=fuzzer' : [],
    override_options: test_options,
  )
  if not is_fuzzer
    test(source, program, suite: 'tests', timeout: 300)
  endif
endforeach
