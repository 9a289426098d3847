foreach source : run_command(list_sources, 'examples', check: true).stdout().split()
  program = executable(
    fs.stem(source),
    '..' / source,
    dependencies: plait_compiled_dep,
    build_by_default: get_option('tests'),
  )
  if get_option('tests')
    test(source, program, suite: 'examples', timeout: 300)
  endif
endforeach

# It needs a model, so tests/frameworks tests it. Reading JSON is slow to optimise, and takes no time to run.
json_dep = dependency('nlohmann_json', version: '>= 3.11', include_type: 'system', required: false)
bert_readers_dep = disabler()
if json_dep.found()
  readers = static_library(
    'bert_readers',
    ['bert/config.cpp', 'bert/safetensors.cpp'],
    dependencies: [json_dep, deps['fmt']],
    override_options: ['optimization=0'],
    build_by_default: false,
  )
  bert_readers_dep = declare_dependency(link_with: readers, include_directories: '.')
  executable(
    'bert',
    'bert/main.cpp',
    dependencies: [plait_compiled_dep, bert_readers_dep],
    build_by_default: get_option('tests'),
  )
endif
