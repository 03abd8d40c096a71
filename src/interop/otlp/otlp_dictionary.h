#pragma once

// The tables that all profiles of one OTLP message share. Each begins with its zero value, and has no
// duplicates. An entry is added only when its index is asked for, so none is an orphan.

#include <protozero/pbf_builder.hpp>
#include <string>
#include <vector>

#include "analysis/model/profile.h"

namespace jitscope::interop::otlp {

// The bytes of a message with the fields that `fill` adds.
template <class Field, class Fill>
std::string message(Fill fill) {
  std::string bytes;
  protozero::pbf_builder<Field> builder(bytes);
  fill(builder);
  return bytes;
}

std::string any_value(std::string_view text);
std::string any_value(uint64_t number);

class Tables {
 public:
  explicit Tables(const analysis::Profile& profile);

  // These return indexes.
  uint32_t text(std::string_view text) { return strings_.intern(std::string(text)); }
  uint32_t attribute(std::string_view key, const std::string& any_value);
  uint32_t stack(analysis::StackId id);

  std::string encode() const;

 private:
  uint32_t location(analysis::FrameId id);

  const analysis::Profile& profile_;
  std::vector<std::string> names_;
  std::vector<uint32_t> location_of_frame_;  // In these two, 0 is an entry that is not made yet.
  std::vector<uint32_t> index_of_stack_;
  HashInterner<std::string> strings_;
  HashInterner<std::string> attributes_;  // These four hold encoded messages.
  HashInterner<std::string> functions_;
  HashInterner<std::string> locations_;
  HashInterner<std::string> stacks_;
};

}  // namespace jitscope::interop::otlp
