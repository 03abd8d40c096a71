#pragma once

// Classifies each sample: its tier or activity, and the function of the program that caused it. The innermost
// frame alone tells neither. An Attribution borrows its profile.

#include <optional>
#include <string_view>
#include <vector>

#include "analysis/model/profile.h"

namespace jitscope::analysis {

namespace tier {
constexpr std::string_view kGc = "gc";
constexpr std::string_view kCompiler = "compiler";
constexpr std::string_view kSdk = "sdk";
constexpr std::string_view kProfiler = "profiler";
constexpr std::string_view kNative = "native";
constexpr std::string_view kUnknown = "unknown";
constexpr std::string_view kWaiting = "waiting";
constexpr std::string_view kRunnable = "runnable";
}  // namespace tier

class Attribution {
 public:
  explicit Attribution(const Profile& profile);

  // One of the above, or else the tier of the innermost frame's code.
  std::string_view tier_of(const Sample& sample) const;
  std::string_view tier_of(StackId stack) const;

  // The innermost frame of the program's own code, if that code was running or had called a builtin or
  // native function. Time in the collector or the compiler has no owner.
  std::optional<FrameId> owner_of(const Sample& sample) const;

  // The runtime's explanation of what the sample was doing for its owner, or "".
  std::string_view advice_for(const Sample& sample) const;

  // The index of the rule that has the advice for a stack's samples, as far as they have an owner.
  std::optional<uint32_t> advising_rule(StackId stack) const {
    return contexts_[stack].advice != kNone ? std::optional(contexts_[stack].advice) : std::nullopt;
  }

 private:
  static constexpr uint32_t kNone = UINT32_MAX;

  // What is known of the frames below the innermost managed one.
  struct Context {
    FrameId owner = kNone;
    uint32_t advice = kNone;  // Index of a rule.
    format::SymbolActivity activity = format::SymbolActivity::none;
  };

  Context context_of_function(const Function& function) const;

  const Profile& profile_;
  std::vector<Context> contexts_;  // By stack.
};

}  // namespace jitscope::analysis
