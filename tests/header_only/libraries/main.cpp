// Opens the two libraries as a host opens plugins, and passes tensors, expressions, functions and errors among the
// three.
#include <dlfcn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <thread>

#include "library.hpp"

using namespace plait;

namespace {

bool work_together(const Library& one, const Library& other) {
  const Tensor<float> ones = full<float>({600, 1000}, 1);
  const Tensor<float> sums = one.doubling()(other.row_sums(ones));
  const Tensor<float> gap = one.marked(sums) - other.marked(sums);
  try {
    one.row_sums(sums);
  } catch (const Error&) {
    return sums(599) == 2000 && std::abs(gap(0)) == 1;
  }
  return false;
}

}  // namespace

int main(int count, char** paths) {
  if (count != 3) return 2;
  const auto open = [](const char* path) {
    return *static_cast<Library*>(dlsym(dlopen(path, RTLD_NOW | RTLD_LOCAL), "library"));
  };
  const Library first = open(paths[1]), second = open(paths[2]);
  std::atomic<bool> right = true;
  std::thread beside([&] { right = work_together(second, first) && right; });
  const bool here = work_together(first, second);
  beside.join();

  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    _exit(work_together(first, second) ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  return here && right && status == 0 ? 0 : 1;
}
