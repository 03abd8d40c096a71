#include "spidermonkey/attachment.h"

#include <dlfcn.h>
#include <jitscope/jitscope.h>
#include <js/HeapAPI.h>
#include <js/Interrupt.h>
#include <js/RootingAPI.h>
#include <jsapi.h>

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <string>
#include <utility>

#include "common/guard.h"
#include "common/patch.h"
#include "spidermonkey/context.h"

namespace jitscope::spidermonkey {
namespace {

using runtimes::Patch;

struct Attachment {
  std::mutex mutex;
  std::condition_variable answered;
  JSContext* engine = nullptr;  // Null once it is being destroyed.
  uint64_t wanted = 0;          // The number of the current recording, or 0 between two.
  uint64_t served = 0;          // What the engine's thread last saw of that.
  bool has_idle_call = false;   // One is queued.

  bool has_slow_sites = false;  // Only the engine's thread uses it.

  // The engine pops the frames that it has pushed here even after a detach, so this is never freed.
  ProfilingStack stack;
};

Attachment& attachment() {
  static Attachment& instance = *new Attachment;  // The engine may outlive static destructors.
  return instance;
}

void leave_context(JSContext* engine) {
  Context* context = Context::of(engine);
  if (context == nullptr) return;
  if (context->allocations) {
    context->allocations->stop();
    attachment().has_slow_sites = true;
  }
  Context::release(engine);
  LineFinder::stop();
  ProfilingStack& stack = attachment().stack;
  if (js::GetContextProfilingStackIfEnabled(engine) != &stack) return;
  js::EnableContextProfilingStack(engine, false);
  if (stack.stackSize() == 0) js::SetContextProfilingStack(engine, nullptr);
}

// An allocation site that has run under our metadata builder gives up on its fast path for good. A shrinking
// collection makes the engine forget that, in each function that is not on the stack.
void reset_slow_sites(JSContext* engine) {
  if (!attachment().has_slow_sites || Context::of(engine) != nullptr || JS::RuntimeHeapIsBusy()) return;
  JS::PrepareForFullGC(engine);
  JS::NonIncrementalGC(engine, JS::GCOptions::Shrink, JS::GCReason::API);
}

void enter_context(JSContext* engine) {
  attachment().has_slow_sites = false;
  if (js::GetContextProfilingStackIfEnabled(engine) != nullptr) {
    jitscope_warn_unrecorded("gjs's own profiler is running, so only native code is named",
                             JITSCOPE_UNRECORDED_EVENTS);
    return;
  }
  Context::adopt(engine, &attachment().stack);
  if (const auto& allocations = Context::of(engine)->allocations) allocations->add_existing_realms();
}

// On the engine's thread, between two steps of a script or in the main loop. Returns whether it had work.
bool visit() {
  Attachment& self = attachment();
  std::unique_lock lock(self.mutex);
  bool has_worked = false;
  while (self.engine != nullptr && self.served != self.wanted && !JS::RuntimeHeapIsBusy()) {
    const uint64_t wanted = self.wanted;
    JSContext* engine = self.engine;
    lock.unlock();
    runtimes::guard([&] {
      leave_context(engine);
      if (wanted != 0) enter_context(engine);
    });
    lock.lock();
    self.served = wanted;
    has_worked = true;
    self.answered.notify_all();
  }
  return has_worked;
}

bool on_attach_interrupt(JSContext* engine) {
  if (visit()) reset_slow_sites(engine);
  return Context::on_interrupt(engine);
}

int on_idle(void* /*data*/) {
  JSContext* engine = nullptr;
  {
    const std::lock_guard lock(attachment().mutex);
    attachment().has_idle_call = false;
    engine = attachment().engine;
  }
  visit();
  // Here the program's hot functions are not on the stack.
  if (engine != nullptr) reset_slow_sites(engine);
  attachment().has_slow_sites = false;
  return 0;
}

// An interrupt reaches only a script that is running. Returns whether the engine's thread answered in time.
bool ask_engine(uint64_t wanted, std::chrono::milliseconds patience) {
  static const auto add_idle =
      reinterpret_cast<unsigned (*)(int (*)(void*), void*)>(dlsym(RTLD_DEFAULT, "g_idle_add"));
  Attachment& self = attachment();
  std::unique_lock lock(self.mutex);
  self.wanted = wanted;
  if (self.engine == nullptr) return true;
  JS_RequestInterruptCallback(self.engine);
  if (add_idle != nullptr && !std::exchange(self.has_idle_call, true)) add_idle(on_idle, nullptr);
  return self.answered.wait_for(lock, patience,
                                [&] { return self.served == wanted || self.engine == nullptr; });
}

void before_destroy_context(const Patch::Arguments& arguments) {
  auto* engine = reinterpret_cast<JSContext*>(arguments.registers[0]);
  if (Context* ending = Context::of(engine)) ending->snapshots->take_at_exit();
  Context::release(engine);
  const std::lock_guard lock(attachment().mutex);
  if (attachment().engine == engine) attachment().engine = nullptr;
  attachment().answered.notify_all();
}

void before_collection(const Patch::Arguments& arguments) {
  Context* context = Context::of(reinterpret_cast<JSContext*>(arguments.registers[0]));
  if (context != nullptr && is_gjs_shutdown(static_cast<JS::GCReason>(arguments.registers[1])))
    context->snapshots->take_at_exit();
}

// Returns why the context cannot be reached, or null.
const char* find_engine() {
  const auto current = reinterpret_cast<void* (*)()>(dlsym(RTLD_DEFAULT, "gjs_context_get_current"));
  const auto engine_of =
      reinterpret_cast<JSContext* (*)(void*)>(dlsym(RTLD_DEFAULT, "gjs_context_get_native_context"));
  if (current == nullptr || engine_of == nullptr) return "only gjs tells an attached profiler of its context";
  static const bool is_patched = Patch::while_running([] {
    return Patch::listen(reinterpret_cast<void*>(&JS_DestroyContext), before_destroy_context) &&
           Patch::listen(reinterpret_cast<void*>(&JS_GC), before_collection);
  });
  if (!is_patched) return "this SpiderMonkey cannot be patched while it runs";

  static bool has_found = false;
  const std::lock_guard lock(attachment().mutex);
  if (void* context = has_found ? nullptr : current()) {
    attachment().engine = engine_of(context);
    has_found = attachment().engine != nullptr;
    // The engine reads this list only for an interrupt that its host has asked for, and gjs asks for none.
    if (has_found) JS_AddInterruptCallback(attachment().engine, on_attach_interrupt);
  }
  return attachment().engine != nullptr ? nullptr : "gjs had no context at the attach";
}

}  // namespace

void attach() {
  constexpr std::chrono::milliseconds kPatience(500);
  static uint64_t attachments = 0;
  if (const char* problem = find_engine()) {
    jitscope_warn_unrecorded((std::string(problem) + ", so only native code is named").c_str(),
                             JITSCOPE_UNRECORDED_EVENTS);
    return;
  }
  jitscope_warn(
      "after an attach to gjs, methods have no class names, source maps are not applied, and stacks lack the "
      "functions that were being interpreted at the attach");
  if (!ask_engine(++attachments, kPatience)) {
    jitscope_warn(
        "the JavaScript thread was blocked in native code at the attach; until that call returns, it has no "
        "JavaScript frames and no heap snapshot");
  }
}

void detach() {
  constexpr std::chrono::milliseconds kPatience(100);
  ask_engine(0, kPatience);
}

}  // namespace jitscope::spidermonkey
