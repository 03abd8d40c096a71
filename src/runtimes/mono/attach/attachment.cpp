#include "mono/attach/attachment.h"

#include <mono/jit/jit.h>
#include <mono/metadata/profiler.h>

#include <atomic>
#include <cstring>
#include <memory>
#include <mutex>
#include <string>
#include <unordered_set>
#include <utility>

#include "common/allocations.h"
#include "common/awaiters.h"
#include "common/guard.h"
#include "mono/aot_images.h"
#include "mono/attach/domains.h"
#include "mono/attach/existing_code.h"
#include "mono/attach/profiler_list.h"
#include "mono/compiled_methods.h"
#include "mono/events.h"
#include "mono/methods.h"
#include "mono/objects/heap_snapshots.h"
#include "mono/runtime_thread.h"

namespace jitscope::mono {
namespace {

struct Attachment {
  MonoProfilerHandle events = nullptr;
  MonoProfilerHandle own = nullptr;
  bool is_listening = false;
  std::atomic<bool> reads_domains = false;

  // The library remembers chunks between recordings, and would miss their end while we are away.
  std::mutex mutex;  // Never held while calling Mono.
  std::unordered_set<uint64_t> chunks;
};

Attachment& attachment() {
  static Attachment& instance = *new Attachment;  // Mono's threads outlive exit handlers.
  return instance;
}

void note_chunk(MonoProfiler* /*profiler*/, const mono_byte* chunk, uintptr_t /*size*/) {
  const std::lock_guard lock(attachment().mutex);
  runtimes::guard([&] { attachment().chunks.insert(reinterpret_cast<uint64_t>(chunk)); });
}

void drop_chunk(MonoProfiler* /*profiler*/, const mono_byte* chunk) {
  const std::lock_guard lock(attachment().mutex);
  attachment().chunks.erase(reinterpret_cast<uint64_t>(chunk));
}

// A method that was being compiled at the attach is in no table yet, and its first event has passed.
void announce_finished_method(MonoProfiler* /*profiler*/, MonoMethod* /*method*/, MonoJitInfo* info) {
  if (info == nullptr || jitscope_is_recording() == 0) return;
  runtimes::guard([&] {
    if (announce_lines(info) || announce_if_precompiled(info)) return;
    MonoMethod* method = mono_jit_info_get_method(info);
    announce_method(name_of(method), code_of(info), place_of(method, info), Origin::jit_again);
  });
}

void before_domain_ends(MonoProfiler* /*profiler*/, MonoDomain* domain) {
  wait_for_domain_readers();
  if (attachment().reads_domains) runtimes::guard([&] { remove_code_of(domain); });
}

void before_mono_ends(MonoProfiler* /*profiler*/) { wait_for_domain_readers(); }

void set_listening(bool is_on) {
  Attachment& self = attachment();
  self.is_listening = is_on;
  mono_profiler_set_domain_unloading_callback(self.own, is_on ? before_domain_ends : nullptr);
  mono_profiler_set_runtime_shutdown_begin_callback(self.own, is_on ? before_mono_ends : nullptr);
  mono_profiler_set_jit_chunk_created_callback(self.own, is_on ? note_chunk : nullptr);
  mono_profiler_set_jit_chunk_destroyed_callback(self.own, is_on ? drop_chunk : nullptr);
  listen_to_events(self.events, is_on, announce_finished_method);
  offer_late_snapshots(is_on);
}

std::string mono_version() {
  const std::unique_ptr<char, void (*)(void*)> build(mono_get_runtime_build_info(), mono_free);
  return {build.get(), std::strcspn(build.get(), " ")};
}

}  // namespace

void attach() {
  const std::string version = mono_version();
  describe_runtime();
  if (jitscope_attach("mono", version.c_str()) != JITSCOPE_OK) return;
  runtimes::refuse_awaiters("jitscope does not follow them on Mono");
  if (!has_mono_started() || mono_runtime_is_shutting_down() != 0) {
    jitscope_warn_unrecorded("Mono was not running at the attach, so only native code is named",
                             JITSCOPE_UNRECORDED_EVENTS);
    return;
  }
  if (runtimes::wanted_sampling()) {
    jitscope_warn(
        "allocations are not recorded: Mono reports them only if it is asked before it starts. Use --heap, "
        "or "
        "start the program under jitscope record");
  }
  enable_lines_for(version.c_str());
  // Events were missed since the last attach.
  forget_precompiled_methods();
  forget_due_lines();
  forget_all_lines();

  Attachment& self = attachment();
  link_profilers([&] {
    self.events = mono_profiler_create(nullptr);
    self.own = mono_profiler_create(nullptr);
    prepare_late_snapshots(existing_root_ranges);
  });
  set_listening(true);
  const char* problem = run_in_mono([&] {
    if (mono_runtime_is_shutting_down() != 0) return;
    self.reads_domains = can_read_domains(version);
    if (self.reads_domains) announce_existing_code();
  });
  if (problem == nullptr && !self.reads_domains)
    problem = "this build of Mono has tables that we do not know";
  if (problem != nullptr)
    jitscope_warn((std::string("code that is older than the attach has no names: ") + problem).c_str());
}

void detach() {
  Attachment& self = attachment();
  if (!self.is_listening) return;
  set_listening(false);
  unlink_profilers();
  forget_all_lines();
  const std::lock_guard lock(self.mutex);
  for (const uint64_t chunk : std::exchange(self.chunks, {})) jitscope_chunk_destroyed(chunk);
}

}  // namespace jitscope::mono
