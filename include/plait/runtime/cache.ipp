#pragma once

#include <plait/runtime/cache.hpp>

namespace plait::detail {

struct PLAIT_VISIBLE Cache::Lock::Shared {
  static constexpr unsigned count = 13;

  static void lock_all() {
    for (Shared& shared : all) pthread_mutex_lock(&shared.mutex);
  }
  static void unlock_all() {
    for (Shared& shared : all) pthread_mutex_unlock(&shared.mutex);
  }

  static Shared all[count];
  static inline const int fork_handlers = pthread_atfork(lock_all, unlock_all, unlock_all);

  alignas(64) pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
};

inline constinit Cache::Lock::Shared Cache::Lock::Shared::all[count];

PLAIT_API Cache::Lock::Lock(const Cache* cache)
    : mutex_(&Shared::all[reinterpret_cast<std::uintptr_t>(cache) % Shared::count].mutex) {
  pthread_mutex_lock(mutex_);
}

PLAIT_API int Cache::first_with(std::uint64_t hash) const {
  int low = 0;
  for (int high = entries_.size(); low < high;) {
    const int middle = (low + high) / 2;
    if (entries_[middle].hash < hash) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

PLAIT_API const Counted* Cache::use(const Key& key) {
  const auto is_at = [this, words = key.words()](int at) {
    const List<int64_t>& known = entries_[at].key;
    if (known.size() != std::ssize(words)) return false;
    // The words were only just stored, so the wide loads of memcmp would wait for them.
    int64_t differences = 0;
    for (int word = 0; word < known.size(); ++word) differences |= known[word] ^ words.data()[word];
    return differences == 0;
  };
  if (recent_ >= entries_.size() || !is_at(recent_)) {
    const std::uint64_t hash = key.hash();
    int at = first_with(hash);
    while (at < entries_.size() && entries_[at].hash == hash && !is_at(at)) ++at;
    if (at == entries_.size() || entries_[at].hash != hash) return nullptr;
    recent_ = at;
  }
  entries_[recent_].last_use = ++clock_;
  return entries_[recent_].object.get();
}

PLAIT_API PLAIT_COLD bool Cache::insert(const Key& key, Ref<const Counted> object) {
  const auto words = key.words();
  Entry entry{.hash = key.hash(), .key = {words.data(), words.data() + words.size()}, .object = std::move(object)};
  Entry evicted;  // It outlives the lock: a large plan takes a while to destroy.
  const Lock lock(this);
  if (use(key) != nullptr) return false;
  if (entries_.size() == capacity_) {
    int oldest = 0;
    for (int at = 1; at < capacity_; ++at) {
      if (entries_[at].last_use < entries_[oldest].last_use) oldest = at;
    }
    evicted = std::move(entries_[oldest]);
    entries_.erase(oldest);
  }
  entry.last_use = ++clock_;
  entries_.insert(first_with(key.hash()), std::move(entry));
  return true;
}

}  // namespace plait::detail
