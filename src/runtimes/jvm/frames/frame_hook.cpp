#include "jvm/frames/frame_hook.h"

#include <jitscope/jitscope.hpp>

#include "jvm/engine/layout.h"
#include "jvm/frames/machine_frames.h"
#include "jvm/frames/site_cache.h"

namespace jitscope::jvm {
namespace {

constinit SiteCache sites;
constinit std::atomic<bool> has_stub_names = false;

void add_site(jitscope_frame& out, const Site& site, std::string_view tier) {
  const jitscope_named_frame named{.struct_size = sizeof named,
                                   .flags = site.caller_scope != 0 ? JITSCOPE_FRAME_INLINED : 0,
                                   .tier = text(tier),
                                   .function = site.function(),
                                   .line = site.line};
  out.add_frame(&out, &named);
}

void add_stub(jitscope_frame& out, std::string_view name) {
  const jitscope_named_frame named{.struct_size = sizeof named,
                                   .kind = JITSCOPE_CODE_STUB,
                                   .tier = text(kStubTier),
                                   .function = {text(name)}};
  out.add_frame(&out, &named);
}

// A method's address is reused only after its class was unloaded, and that takes a collection.
uint64_t class_epoch() { return load<uint32_t>(load(layout.globals.heap) + layout.collection_count); }

Caller walk_interpreted(const Frame& frame, jitscope_frame& out) {
  const InterpretedFrame found = read_interpreted(frame);
  const auto describe = [&](Site& site) {
    const uint64_t index = found.bytecode - bytecode_of(frame.reader, found.method).start;
    return describe_site(frame.reader, found.method, index, site);
  };
  const SiteCache::Key key{found.bytecode, found.method ^ class_epoch() << kAddressBits};
  if (found.method != 0 &&
      sites.with_site(key, describe, [&](const Site& site) { add_site(out, site, "interpreter"); }))
    return found.caller;
  add_stub(out, "Interpreter");
  return found.method == 0 ? found.caller : std::nullopt;
}

Caller walk_compiled(const Frame& frame, const Blob& blob, jitscope_frame& out) {
  const uint64_t pc = blob.original_pc(frame.at.pc, frame.at.sp);
  uint32_t scope = 0;
  const auto add = [&](const Site& site) {
    add_site(out, site, blob.tier());
    scope = site.caller_scope;
  };
  const auto describe_innermost = [&](Site& site) { return blob.describe_scope(blob.scope_at(pc), site); };
  const auto describe_caller = [&](Site& site) { return blob.describe_scope(scope, site); };
  if (!sites.with_site({pc, blob.compile_id()}, describe_innermost, add)) return std::nullopt;
  while (scope != 0) {
    if (!sites.with_site({scope, blob.compile_id()}, describe_caller, add)) return std::nullopt;
  }
  return caller_of_method(frame, blob);
}

Caller walk_stub(const Frame& frame, const Blob& blob, jitscope_frame& out) {
  if (!blob.holds_stub_routines()) {
    add_stub(out, blob.name());
  } else if (frame.at.pc == load(layout.globals.call_stub_return)) {
    add_stub(out, "call_stub");
  } else if (frame.registers == nullptr && !follows_call(frame.at.pc)) {
    // A virtual thread that resumes gets back only its innermost frames, which return to a stub.
    add_stub(out, "[suspended frames]");
    return caller_of_continuation(frame);
  } else if (!has_stub_names) {
    add_stub(out, "StubRoutines");
  }
  return caller_of_stub(frame, blob);
}

Caller walk_frame(const Frame& frame, jitscope_frame& out) {
  if (is_in_interpreter(frame.at.pc)) return walk_interpreted(frame, out);
  const std::optional<Blob> blob = Blob::find(frame.reader, frame.at.pc);
  if (!blob) return std::nullopt;
  return blob->is_method() ? walk_compiled(frame, *blob, out) : walk_stub(frame, *blob, out);
}

}  // namespace

void on_frame(jitscope_frame* frame) {
  if (!is_in_code_cache(frame->pc)) return;
  const Caller caller =
      walk_frame({Reader(*frame), {frame->pc, frame->sp, frame->fp}, frame->registers}, *frame);
  frame->caller_sp = caller ? caller->sp : frame->sp;
  if (!caller) return;
  frame->caller_pc = caller->pc;
  frame->caller_fp = caller->fp;
}

void set_stub_routines_announced(bool are_announced) { has_stub_names = are_announced; }

}  // namespace jitscope::jvm
