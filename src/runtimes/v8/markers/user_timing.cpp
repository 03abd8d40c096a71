#include "v8/markers/user_timing.h"

#include <jitscope/jitscope.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <string_view>

#include "v8/calls/call_api.h"
#include "v8/modules/module_edits.h"

namespace jitscope::v8 {
namespace {

constexpr std::array<ModuleEdit::Insertion, 3> kTimingInsertions = {{
    {"class PerformanceMark extends PerformanceEntry", ""},  // The epilogue relies on that.
    {"bufferUserTiming(mark);", " reportToJitscope(mark, false);"},
    {"bufferUserTiming(measure);", " reportToJitscope(measure, true);"},
}};

// It takes the getters now, since the program may replace them. The origin is that of performance.now().
constexpr std::string_view kTimingEpilogue = R"js(
const reportToJitscope = ((report) => {
  const getter = (name) =>
    primordials.uncurryThis(primordials.ObjectGetOwnPropertyDescriptor(PerformanceEntry.prototype, name).get);
  const nameOf = getter('name'), startOf = getter('startTime'), durationOf = getter('duration');
  const { milestones, constants } = internalBinding('performance');
  const origin = constants.NODE_PERFORMANCE_MILESTONE_TIME_ORIGIN;
  return (entry, isSpan) => isSpan ?
    report(nameOf(entry), milestones[origin], startOf(entry), durationOf(entry)) :
    report(nameOf(entry), milestones[origin], startOf(entry));
})($jitscope);
)js";

// A program may give any number.
uint64_t clock_time(double origin, double milliseconds) {
  constexpr double kLatest = 4e18;
  return static_cast<uint64_t>(std::clamp(std::round(origin + milliseconds * 1e6), 0.0, kLatest));
}

// Takes a name, the origin in nanoseconds, and a start and perhaps a duration in milliseconds.
Handle report_entry(NapiEnv* env, void* call) {
  static const auto get_double = [] {
    int (*function)(NapiEnv*, Handle, double*) = nullptr;
    bind(function, {"napi_get_value_double"});
    return function;
  }();
  std::array<Handle, 4> arguments{};
  size_t count = arguments.size();
  call_api().get_arguments(env, call, &count, arguments.data(), nullptr, nullptr);
  std::array<double, 3> numbers{};
  for (size_t i = 1; i < count; ++i) get_double(env, arguments.at(i), &numbers.at(i - 1));
  const auto [origin, start, duration] = numbers;
  if (!std::isfinite(start + duration)) {
    static const jitscope_status warned =
        jitscope_warn("a mark or a measure is left out, since its time is NaN or infinite");
    static_cast<void>(warned);
    return nullptr;
  }
  constexpr size_t kLongestName = 1024;
  std::array<char, kLongestName + 1> name;
  engine().get_string(env, arguments[0], name.data(), name.size(), nullptr);
  // Node accepts a measure that ends before it starts.
  const uint64_t one = clock_time(origin, start);
  const uint64_t other = clock_time(origin, start + duration);
  count == arguments.size()
      ? jitscope_span_at(name.data(), nullptr, std::min(one, other), std::max(one, other))
      : jitscope_mark_at(name.data(), nullptr, one);
  return nullptr;
}

}  // namespace

void follow_user_timing() {
  edit_builtin_module({"node:internal/perf/usertiming", kTimingInsertions, kTimingEpilogue, report_entry,
                       "performance.mark and performance.measure are not recorded"});
}

}  // namespace jitscope::v8
