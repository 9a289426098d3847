// Fresh processes, for what a process does only once. For CUDA, the program itself must not have used it.
#pragma once

#include <doctest/doctest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <functional>
#include <string>

namespace processes {

using Work = std::function<std::string()>;

/// What `work` returns, or the message of what it throws.
inline std::string outcome(const Work& work) {
  try {
    return work();
  } catch (const std::exception& error) {
    return error.what();
  }
}

class Child {
 public:
  explicit Child(const Work& work) {
    int ends[2];
    REQUIRE(pipe(ends) == 0);
    std::fflush(nullptr);
    id_ = fork();
    if (id_ == 0) {
      const std::string text = outcome(work);
      _exit(write(ends[1], text.data(), text.size()) == std::ssize(text) ? 0 : 1);
    }
    close(ends[1]);
    output_ = ends[0];
  }

  /// Waits for the outcome.
  std::string finish() const {
    std::string text;
    for (char letter = 0; read(output_, &letter, 1) == 1;) text += letter;
    close(output_);
    int status = -1;
    waitpid(id_, &status, 0);
    return status == 0 ? text : "the process died";
  }

 private:
  pid_t id_;
  int output_;
};

inline std::string in_child(const Work& work) { return Child(work).finish(); }

}  // namespace processes
