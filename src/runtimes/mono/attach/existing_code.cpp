#include "mono/attach/existing_code.h"

#include <mono/metadata/class.h>
#include <mono/metadata/loader.h>

#include <jitscope/jitscope.hpp>

#include "mono/aot_images.h"
#include "mono/attach/domains.h"
#include "mono/methods.h"
#include "mono/runtime_thread.h"
#include "mono/trampolines.h"

namespace jitscope::mono {
namespace {

void let_collector_run() { const SafeRegion region; }

// A method without a token may be a dynamic one, whose code can be freed at any time. Its metadata stays,
// since there is a profiler.
void announce_unless_freed(MonoDomain* domain, const ListedCode& code) {
  const MethodName name = name_of(code.method);
  const DomainLock lock(domain);
  MonoJitInfo* info = mono_jit_info_table_find(domain, const_cast<uint8_t*>(code.bytes.data()));
  if (info != nullptr && mono_jit_info_get_method(info) == code.method)
    announce_method(name, code_of(info), {}, Origin::jit_again);
}

void announce_domain(MonoDomain* domain) {
  for (const ListedCode& code : compiled_code_of(domain)) {
    let_collector_run();
    if (code.method == nullptr) {
      const ExistingCode existing;
      announce_trampoline(code.bytes, MONO_PROFILER_CODE_BUFFER_HELPER);
    } else if (mono_method_get_token(code.method) == 0) {
      announce_unless_freed(domain, code);
    } else {
      announce_method(name_of(code.method), code.bytes, place_of(code.method, code.info), Origin::jit_again);
    }
  }
  if (domain != mono_get_root_domain()) return;
  for (const uint8_t* start : loaded_aot_methods()) {
    let_collector_run();
    if (MonoJitInfo* info = mono_jit_info_table_find(domain, const_cast<uint8_t*>(start)))
      announce_if_precompiled(info);
  }
}

}  // namespace

void announce_existing_code() { for_each_domain(announce_domain); }

void remove_code_of(MonoDomain* domain) {
  for (const ListedCode& code : compiled_code_of(domain))
    jitscope_code_removed(reinterpret_cast<uint64_t>(code.bytes.data()), code.bytes.size());
}

}  // namespace jitscope::mono
