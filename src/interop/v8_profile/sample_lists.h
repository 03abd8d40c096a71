#pragma once

// A V8 profile is nearly all numbers, in lists with an item for each sample. In a document they would take
// ten times the room of their text, so they are left in the text and read from there.

#include <rapidjson/document.h>

#include <optional>
#include <span>
#include <string_view>

namespace jitscope::interop {

// The arrays named `samples`, `timeDeltas` and `timestamps` can then be read only as a SampleList, and point
// into `text`.
rapidjson::ParseResult parse_with_sample_lists(std::string_view text, rapidjson::Document& document);

class SampleList {
 public:
  // The items of such an array in the document, or none.
  explicit SampleList(std::span<const rapidjson::Value> stand_in);

  size_t size() const { return size_; }

  // The next item, unless it is no number.
  std::optional<double> take_number();

 private:
  std::string_view rest_;
  size_t size_ = 0;
};

}  // namespace jitscope::interop
