#include "v8/calls/coverage.h"

#include <algorithm>
#include <array>
#include <string_view>

#include "common/patch.h"
#include "v8/calls/call_api.h"
#include "v8/calls/rewritten_scripts.h"
#include "v8/modules/module_edits.h"

namespace jitscope::v8 {
namespace {

thread_local bool is_measuring = false;

// The argument is a v8_inspector::StringView, which is passed by value.
bool has_text(const runtimes::Patch::Arguments& arguments, std::string_view text) {
  const auto& [is_8_bit, size, data, unused] = arguments.large_struct(0);
  if (size != text.size()) return false;
  return static_cast<uint8_t>(is_8_bit) != 0
             ? std::equal(text.begin(), text.end(), reinterpret_cast<const char*>(data))
             : std::equal(text.begin(), text.end(), reinterpret_cast<const char16_t*>(data));
}

// Node asks this about the method of each message, on the isolate's thread.
void before_can_dispatch(const runtimes::Patch::Arguments& arguments) {
  if (has_text(arguments, "Profiler.startPreciseCoverage")) is_measuring = true;
  if (has_text(arguments, "Profiler.stopPreciseCoverage")) is_measuring = false;
}

// Takes a script's id and an offset. Returns undefined if the script has no hooks.
Handle original_offset(NapiEnv* env, void* call) {
  std::array<Handle, 2> arguments{};
  size_t count = arguments.size();
  uint32_t id = 0;
  uint32_t offset = 0;
  Handle result = nullptr;
  call_api().get_arguments(env, call, &count, arguments.data(), nullptr, nullptr);
  call_api().get_uint32(env, arguments[0], &id);
  call_api().get_uint32(env, arguments[1], &offset);
  if (const auto* shifts = shifts_of_script(static_cast<int>(id)))
    call_api().create_uint32(env, shifts->original_offset(offset), &result);
  return result;
}

constexpr std::array<ModuleEdit::Insertion, 1> kInspectorInsertions = {
    {{"const parsed = JSONParse(message);", " repairCoverage(parsed.result?.result);"}}};

// A range that becomes empty was a block of our hooks.
constexpr std::string_view kInspectorEpilogue = R"js(
function repairCoverage(scripts) {
  const { ArrayIsArray, ArrayPrototypeFilter, ArrayPrototypeForEach } = primordials;
  if (!ArrayIsArray(scripts)) return;
  ArrayPrototypeForEach(scripts, ({ scriptId, functions }) => {
    if (!ArrayIsArray(functions) || $jitscope(+scriptId, 0) === undefined) return;
    ArrayPrototypeForEach(functions, (each) => {
      each.ranges = ArrayPrototypeFilter(each.ranges, (range, index) => {
        range.startOffset = $jitscope(+scriptId, range.startOffset);
        range.endOffset = $jitscope(+scriptId, range.endOffset);
        return index === 0 || range.startOffset < range.endOffset;
      });
    });
  });
}
)js";

}  // namespace

void prepare_to_repair_coverage() {
  edit_builtin_module({"node:inspector", kInspectorInsertions, kInspectorEpilogue, original_offset,
                       "V8's coverage is wrong for a traced file that was loaded before the coverage began"});
}

bool watch_for_coverage() {
  void* function =
      dlsym(RTLD_DEFAULT, "_ZN12v8_inspector18V8InspectorSession17canDispatchMethodENS_10StringViewE");
  // A Node without an inspector has no coverage.
  return function == nullptr || runtimes::Patch::listen(function, before_can_dispatch);
}

bool is_measuring_coverage() { return is_measuring; }

}  // namespace jitscope::v8
