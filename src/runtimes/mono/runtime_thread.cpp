#include "mono/runtime_thread.h"

#include <dlfcn.h>
#include <pthread.h>

#include <csignal>
#include <system_error>
#include <thread>

#include "common/guard.h"

namespace jitscope::mono {
namespace {

// Mono exports these, and has them in no header.
template <class Function>
Function* exported(const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_DEFAULT, name));
}

// The thread joins the collector, but does not become a managed one: that would use up the program's thread
// ids, and mono_thread_attach never returns once Mono has started to shut down, of which it tells us later.
bool run_on_this_thread(const std::function<void()>& body) {
  auto* attach = exported<void*()>("mono_thread_info_attach");
  auto* detach = exported<void()>("mono_thread_info_detach");
  sigset_t none;  // Mono stops its threads with signals.
  sigemptyset(&none);
  pthread_sigmask(SIG_SETMASK, &none, nullptr);
  if (attach == nullptr || detach == nullptr || attach() == nullptr) return false;
  runtimes::guard(body);
  detach();
  return true;
}

}  // namespace

const char* run_in_mono(const std::function<void()>& body) {
  bool has_run = false;
  try {
    std::thread([&] { has_run = run_on_this_thread(body); }).join();
  } catch (const std::system_error&) {
    return "no thread could be started for it";
  }
  return has_run ? nullptr : "this Mono lets no thread join its collector";
}

SafeRegion::SafeRegion() {
  static auto* const enter = exported<void*(void** marker)>("mono_threads_enter_gc_safe_region");
  if (enter != nullptr) cookie_ = enter(&marker_);
}

SafeRegion::~SafeRegion() {
  static auto* const leave = exported<void(void* cookie, void** marker)>("mono_threads_exit_gc_safe_region");
  if (cookie_ != nullptr && leave != nullptr) leave(cookie_, &marker_);
}

}  // namespace jitscope::mono
