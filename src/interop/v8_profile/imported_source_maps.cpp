#include "interop/v8_profile/imported_source_maps.h"

#include <fmt/core.h>

#include <map>

#include "base/error.h"
#include "symbols/script_file.h"
#include "symbols/source_map_file.h"

namespace jitscope::interop {
namespace {

using namespace analysis;
using symbols::SourceFunction;

class Mapper {
 public:
  explicit Mapper(Profile& profile)
      : profile_(profile), symbolizer_([&](const std::string& message) { profile.add_warning(message); }) {}

  void run() {
    std::map<std::string, std::vector<FunctionId>> scripts;
    for (FunctionId id = 0; id < profile_.functions.size(); ++id) {
      const Function& function = profile_.functions[id];
      functions_.push_back({function.name, function.file, function.line, function.column});
      if (function.file.starts_with('/')) scripts[function.file].push_back(id);
    }
    for (const auto& [path, functions] : scripts) {
      try {
        add_map_of(path, functions);
      } catch (const Error& error) {
        profile_.add_warning(fmt::format("{} is shown without its source map: {}", path, error.what()));
      }
    }
    if (maps_ > 0) replace_stacks(replace_frames());
  }

 private:
  void add_map_of(const std::string& path, const std::vector<FunctionId>& functions) {
    const symbols::ScriptFile script(path);
    if (!symbols::is_worth_loading(path, script.source_map_url())) return;
    for (const FunctionId id : functions) {
      const SourceFunction& function = functions_[id];
      if (script.fits(function)) continue;
      throw Error(fmt::format("it is not the text that was profiled, which had {} at line {}, column {}",
                              function.name, function.line, function.column));
    }
    symbolizer_.add({maps_ + 1, symbols::load_source_map(path, script.source_map_url())});
    ++maps_;
    for (const FunctionId id : functions) {
      functions_[id] = script.as_written(functions_[id]);
      functions_[id].source_map = maps_;
    }
  }

  // These two give everything new numbers, since what was apart may become one.
  std::vector<FrameId> replace_frames() {
    const auto functions = std::exchange(profile_.functions, {});
    const auto frames = std::exchange(profile_.frames, {});
    std::vector<FrameId> ids;
    ids.reserve(frames.size());
    for (FrameId id = 0; id < frames.size(); ++id) {
      const SourceFunction& function = functions_[frames[id].function];
      ids.push_back(
          profile_.add_frame({symbolizer_.original_function(function, functions[frames[id].function].kind),
                              symbolizer_.original_line(function, frames[id].line, 0)}));
    }
    return ids;
  }

  void replace_stacks(const std::vector<FrameId>& frames) {
    const StackTable stacks = std::exchange(profile_.stacks, {});
    std::vector<StackId> ids = {kEmptyStack};
    for (StackId id = 1; id < stacks.size(); ++id)
      ids.push_back(profile_.stacks.push(ids[stacks[id].parent], frames[stacks[id].frame]));
    for (Sample& sample : profile_.samples) sample.stack = ids[sample.stack];
    for (Allocation& object : profile_.allocations) object.stack = ids[object.stack];
  }

  Profile& profile_;
  symbols::Symbolizer symbolizer_;
  std::vector<SourceFunction> functions_;  // By their first numbers.
  uint32_t maps_ = 0;
};

}  // namespace

void apply_source_maps(Profile& profile) { Mapper(profile).run(); }

}  // namespace jitscope::interop
