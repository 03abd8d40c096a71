#include "analysis/cpu/attribution.h"

namespace jitscope::analysis {

using format::SymbolActivity;

Attribution::Context Attribution::context_of_function(const Function& function) const {
  Context context;
  for (uint32_t i = 0; i < profile_.rules.size(); ++i) {
    const format::SymbolRule& rule = profile_.rules[i];
    if (!function.name.starts_with(rule.prefix)) continue;
    if (rule.activity != SymbolActivity::none && context.activity != SymbolActivity::profiler)
      context.activity = rule.activity;
    if (!rule.advice.empty()) context.advice = i;
  }
  return context;
}

Attribution::Attribution(const Profile& profile) : profile_(profile), contexts_(profile.stacks.size()) {
  std::vector<std::optional<Context>> by_function(profile.functions.size());
  for (StackId id = 1; id < contexts_.size(); ++id) {
    const StackTable::Node& node = profile.stacks[id];
    if (profile.is_managed(node.frame)) {
      contexts_[id].owner = node.frame;
      continue;
    }
    // Code of no binary is probably a function that was not announced, and then the owner itself.
    const Function& function = profile.function_of(node.frame);
    if (function.kind == FunctionKind::unknown && function.file.empty()) continue;
    auto& own = by_function[profile.frames[node.frame].function];
    if (!own) own = context_of_function(function);
    Context& context = contexts_[id] = contexts_[node.parent];
    if (context.advice == kNone) context.advice = own->advice;
    // The compiler can cause a collection, but not the other way round. A tool of the SDK can cause both.
    // What is done for us is ours, wherever it happens.
    const bool is_settled = context.activity == SymbolActivity::gc ||
                            context.activity == SymbolActivity::sdk ||
                            context.activity == SymbolActivity::profiler;
    if (own->activity == SymbolActivity::profiler || (own->activity != SymbolActivity::none && !is_settled))
      context.activity = own->activity;
  }
}

std::string_view Attribution::tier_of(const Sample& sample) const {
  switch (sample.activity) {
    case Activity::waiting: return tier::kWaiting;
    case Activity::runnable: return tier::kRunnable;
    case Activity::collecting: return tier_of(sample.stack) == tier::kProfiler ? tier::kProfiler : tier::kGc;
    default: return tier_of(sample.stack);
  }
}

std::string_view Attribution::tier_of(StackId stack) const {
  if (contexts_[stack].activity == SymbolActivity::profiler) return tier::kProfiler;
  if (contexts_[stack].activity == SymbolActivity::sdk) return tier::kSdk;
  if (contexts_[stack].activity == SymbolActivity::gc) return tier::kGc;
  if (contexts_[stack].activity == SymbolActivity::compile) return tier::kCompiler;
  const Frame& frame = profile_.frames[profile_.stacks[stack].frame];
  const std::string& name = profile_.texts[frame.tier];
  if (!name.empty()) return name;
  return profile_.functions[frame.function].kind == FunctionKind::native ? tier::kNative : tier::kUnknown;
}

std::optional<FrameId> Attribution::owner_of(const Sample& sample) const {
  const Context& context = contexts_[sample.stack];
  const bool is_overhead =
      context.activity != SymbolActivity::none || sample.activity == Activity::collecting;
  return context.owner == kNone || is_overhead ? std::nullopt : std::optional(context.owner);
}

std::string_view Attribution::advice_for(const Sample& sample) const {
  const std::optional<uint32_t> rule = advising_rule(sample.stack);
  return rule && owner_of(sample) ? profile_.rules[*rule].advice : std::string_view();
}

}  // namespace jitscope::analysis
