// A bounded map from keys to shared objects, for many threads and for a child after fork.
#pragma once

#include <pthread.h>

#include <cstdint>
#include <span>

#include <plait/core/dtype.hpp>
#include <plait/core/list.hpp>
#include <plait/core/ref.hpp>

namespace plait::detail {

/// A list of integers. A key that is reused stops allocating.
class Key {
 public:
  void clear() { length_ = 0; }
  /// Room for so many more words, which the caller fills.
  PLAIT_INLINE int64_t* extend(int count) {
    length_ += count;
    if (length_ > words_.size()) [[unlikely]]
      words_.resize(2 * length_ + 64);
    return words_.data() + length_ - count;
  }
  PLAIT_INLINE void add(int64_t word) { *extend(1) = word; }

  std::span<const int64_t> words() const { return {words_.data(), static_cast<std::size_t>(length_)}; }
  std::uint64_t hash() const {
    std::uint64_t hash = 0;
    for (const int64_t word : words()) hash = hash * 0x9E3779B97F4A7C15U + static_cast<std::uint64_t>(word);
    return hash;
  }

 private:
  List<int64_t> words_;
  int length_ = 0;
};

/// When it is full, the entry that has gone unused the longest makes way.
class Cache {
 public:
  constexpr explicit Cache(int capacity) : capacity_(capacity) {}

  /// Null if there is none. Allocates nothing.
  template <class T>
  Ref<const T> find(const Key& key) {
    const Lock lock(this);
    return Ref<const T>(static_cast<const T*>(use(key)));
  }

  /// Returns false, and keeps what it has, if another thread has inserted the key first.
  bool insert(const Key& key, Ref<const Counted> object);

 private:
  /// Caches share a few mutexes, so that fork can take them all and leave none held in the child.
  class PLAIT_VISIBLE Lock {
   public:
    explicit Lock(const Cache* cache);
    Lock(const Lock&) = delete;
    ~Lock() { pthread_mutex_unlock(mutex_); }

   private:
    struct Shared;

    pthread_mutex_t* mutex_;
  };

  struct Entry {
    std::uint64_t hash = 0, last_use = 0;
    List<int64_t> key;
    Ref<const Counted> object;
  };

  int first_with(std::uint64_t hash) const;
  const Counted* use(const Key& key);

  /// In order of hash.
  List<Entry> entries_;
  std::uint64_t clock_ = 0;
  int capacity_;
  /// Where the last key was found. Most calls repeat it, and then need no hash.
  int recent_ = 0;
};

}  // namespace plait::detail
