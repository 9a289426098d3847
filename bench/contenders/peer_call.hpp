// What the workloads of a C++ peer have to work with.
#pragma once

#include <cstddef>
#include <cstdlib>
#include <span>
#include <vector>

#include "job.hpp"

namespace bench {

/// Memory for the values in between. A call asks for the same pieces as the one before, so only the first allocates.
class Scratch {
 public:
  template <class T>
  T* take(std::int64_t count) {
    if (taken_ == pieces_.size()) pieces_.emplace_back(static_cast<std::size_t>(count) * sizeof(T) / sizeof(Line) + 1);
    return reinterpret_cast<T*>(pieces_[taken_++].data());
  }
  void restart() { taken_ = 0; }

 private:
  struct alignas(64) Line {
    std::byte bytes[64];
  };

  std::vector<std::vector<Line>> pieces_;
  std::size_t taken_ = 0;
};

/// `Call` is made from the request, and has a `scratch`.
template <class Call>
struct Form {
  std::string_view name;
  void (*run)(Call&);
};

/// Null unless the request names one of `forms`.
template <class Call>
std::unique_ptr<Job> job_among(std::span<const Form<Call>> forms, const Request& request) {
  for (const Form<Call>& form : forms) {
    if (form.name != request.name) continue;
    return repeat([run = form.run, call = std::make_unique<Call>(request)] {
      call->scratch.restart();
      run(*call);
    });
  }
  return nullptr;
}

}  // namespace bench
