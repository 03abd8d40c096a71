#include "capture/session/metadata.h"

#include <pthread.h>

#include <algorithm>

#include "base/immortal.h"
#include "capture/session/own_tid.h"

namespace jitscope::capture {
namespace {

struct ThreadName {
  pthread_t thread;
  uint32_t tid;
  std::string name;
};

struct SessionMetadata {
  std::mutex mutex;
  std::vector<ThreadName> threads;
  std::vector<format::SymbolRule> rules;
  std::vector<format::Binary> binaries;
};

constinit Immortal<SessionMetadata> metadata;

bool is_own(const ThreadName& entry) { return pthread_equal(entry.thread, pthread_self()) != 0; }

void forget_thread_name(void* /*value*/) {
  const std::lock_guard lock(metadata->mutex);
  std::erase_if(metadata->threads, is_own);
}

}  // namespace

void remember_thread_name(std::string_view name) {
  static pthread_key_t key;
  static const bool has_key = pthread_key_create(&key, forget_thread_name) == 0;
  if (!has_key || pthread_setspecific(key, &key) != 0) return;
  const std::lock_guard lock(metadata->mutex);
  std::erase_if(metadata->threads, is_own);
  metadata->threads.push_back({pthread_self(), own_tid(), std::string(name)});
}

void remember_rule(const format::SymbolRule& rule) {
  const std::lock_guard lock(metadata->mutex);
  const auto is_same = [&](const format::SymbolRule& known) { return known.fields() == rule.fields(); };
  if (std::none_of(metadata->rules.begin(), metadata->rules.end(), is_same)) metadata->rules.push_back(rule);
}

void remember_binary(const format::Binary& binary) {
  const std::lock_guard lock(metadata->mutex);
  std::erase_if(metadata->binaries, [&](const format::Binary& known) {
    return known.start < binary.start + binary.size && binary.start < known.start + known.size;
  });
  metadata->binaries.push_back(binary);
}

void emit_metadata(Emitter& emitter) {
  const std::lock_guard lock(metadata->mutex);
  for (const ThreadName& thread : metadata->threads) {
    emitter.emit_waiting(format::Thread{now(), thread.tid, format::ThreadEvent::runtime_name, thread.name});
  }
  // Every call of our API runs below a function of this namespace.
  emitter.emit_waiting(format::SymbolRule{"jitscope::api::", format::SymbolActivity::profiler});
  for (const format::SymbolRule& rule : metadata->rules) emitter.emit_waiting(rule);
  for (const format::Binary& binary : metadata->binaries) emitter.emit_waiting(binary);
}

void lock_metadata() { metadata->mutex.lock(); }

void unlock_metadata(bool is_child) {
  if (is_child) {
    std::erase_if(metadata->threads, [](const ThreadName& entry) { return !is_own(entry); });
    for (ThreadName& entry : metadata->threads) entry.tid = own_tid();
  }
  metadata->mutex.unlock();
}

}  // namespace jitscope::capture
