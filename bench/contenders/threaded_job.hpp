// A job that measures the machine: every thread does its share of each call.
#pragma once

#include <thread>
#include <vector>

#include "job.hpp"

namespace bench {

/// The threads meet only at the end, so the time has no cost of waking them in it. `share` takes a thread's number.
template <class Share>
std::unique_ptr<Job> on_every_thread(int threads, Share share) {
  struct Threaded : Job {
    Threaded(int count, Share work) : threads(count), share(std::move(work)) {}
    void run(std::int64_t calls) override {
      const auto repeat_share = [&](int thread) {
        for (std::int64_t call = 0; call < calls; ++call) {
          share(thread);
          clobber_memory();
        }
      };
      std::vector<std::jthread> others;
      for (int thread = 1; thread < threads; ++thread) others.emplace_back(repeat_share, thread);
      repeat_share(0);
    }
    int threads;
    Share share;
  };
  return std::make_unique<Threaded>(threads, std::move(share));
}

}  // namespace bench
