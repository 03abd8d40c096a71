#pragma once

// Reads the stacks, frames and functions of a Firefox profile, in its Gecko form and in every version of its
// processed form.

#include "interop/viewers/firefox_column.h"

namespace jitscope::interop {

// A thread, with the profile that has it. In the Gecko form, each process has a profile of its own.
struct FirefoxThread {
  const Json& root;
  const Json& json;

  // Later versions have moved more and more tables out of the threads.
  const Json& owner_of(const char* table) const {
    return !member(json, table).IsNull()            ? json
           : member(root, "shared", table).IsNull() ? root
                                                    : member(root, "shared");
  }
  const Json& table(const char* name) const { return member(owner_of(name), name); }

  std::span<const Json> strings(const JsonImport& in) const {
    const char* key = member(json, "stringTable").IsArray() ? "stringTable" : "stringArray";
    return in.list(owner_of(key), key);
  }

  // The name of the category with this index, or "".
  std::string_view category(const JsonImport& in, const Json& index) const {
    return text_of(member(FirefoxColumn(in, member(root, "meta"), "categories")[index], "name"));
  }
};

class FirefoxStacks {
 public:
  struct Stack {
    analysis::StackId id = analysis::kEmptyStack;
    analysis::Activity activity = analysis::Activity::running;
  };

  explicit FirefoxStacks(JsonImport& in);

  // By their indexes in the file. The result is valid until the next call.
  std::span<const Stack> of(const FirefoxThread& thread);

 private:
  using Frames = std::vector<std::vector<analysis::FrameId>>;  // An address can be in inlined functions.

  Frames gecko_frames(const FirefoxThread& thread);
  Frames processed_frames(const FirefoxThread& thread);
  analysis::Function gecko_function(const FirefoxThread& thread, std::string_view location);
  std::vector<symbols::Frame> frames_in(const Json& library, const Json& address);
  analysis::Function unnamed_in(const Json& library);

  JsonImport& in_;
  symbols::Symbolizer symbolizer_;
  std::map<const Json*, symbols::Module> modules_;  // By library.
  const Json* table_ = nullptr;                     // Which stacks_ is of.
  std::vector<Stack> stacks_;
};

}  // namespace jitscope::interop
