#include "capture/preamble.h"

#include <pthread.h>

#include <algorithm>

#include "capture/immortal.h"
#include "capture/own_tid.h"

namespace jitscope::capture {
namespace {

struct ThreadName {
  pthread_t thread;
  uint32_t tid;
  std::string name;
};

struct Preamble {
  std::mutex mutex;
  std::vector<ThreadName> threads;
  std::vector<format::SymbolRule> rules;
  std::vector<format::Binary> binaries;
};

constinit Immortal<Preamble> preamble;

bool is_own(const ThreadName& entry) { return pthread_equal(entry.thread, pthread_self()) != 0; }

void forget_thread_name(void* /*value*/) {
  const std::lock_guard lock(preamble->mutex);
  std::erase_if(preamble->threads, is_own);
}

}  // namespace

void remember_thread_name(std::string_view name) {
  static pthread_key_t key;
  static const bool has_key = pthread_key_create(&key, forget_thread_name) == 0;
  if (!has_key || pthread_setspecific(key, &key) != 0) return;
  const std::lock_guard lock(preamble->mutex);
  std::erase_if(preamble->threads, is_own);
  preamble->threads.push_back({pthread_self(), own_tid(), std::string(name)});
}

void remember_rule(const format::SymbolRule& rule) {
  const std::lock_guard lock(preamble->mutex);
  const auto is_same = [&](const format::SymbolRule& known) { return known.fields() == rule.fields(); };
  if (std::none_of(preamble->rules.begin(), preamble->rules.end(), is_same)) preamble->rules.push_back(rule);
}

void remember_binary(const format::Binary& binary) {
  const std::lock_guard lock(preamble->mutex);
  std::erase_if(preamble->binaries, [&](const format::Binary& known) {
    return known.start < binary.start + binary.size && binary.start < known.start + known.size;
  });
  preamble->binaries.push_back(binary);
}

void emit_preamble(Emitter& emitter) {
  const std::lock_guard lock(preamble->mutex);
  for (const ThreadName& thread : preamble->threads) {
    emitter.emit_patiently(format::Thread{now(), thread.tid, format::ThreadEvent::runtime_name, thread.name});
  }
  // Every call of our API runs below a function of this namespace.
  emitter.emit_patiently(format::SymbolRule{"jitscope::api::", format::SymbolActivity::profiler});
  for (const format::SymbolRule& rule : preamble->rules) emitter.emit_patiently(rule);
  for (const format::Binary& binary : preamble->binaries) emitter.emit_patiently(binary);
}

void lock_preamble() { preamble->mutex.lock(); }

void unlock_preamble(bool is_child) {
  if (is_child) {
    std::erase_if(preamble->threads, [](const ThreadName& entry) { return !is_own(entry); });
    for (ThreadName& entry : preamble->threads) entry.tid = own_tid();
  }
  preamble->mutex.unlock();
}

}  // namespace jitscope::capture
