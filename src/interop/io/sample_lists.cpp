#include "interop/io/sample_lists.h"

#include <rapidjson/document.h>
#include <rapidjson/memorystream.h>

#include <charconv>
#include <utility>

namespace jitscope::interop {
namespace {

using rapidjson::SizeType;

// Passes the parser's events on to a document, with [TEXT, SIZE] in place of each list of samples.
// NOLINTBEGIN(readability-identifier-naming): RapidJSON's names.
class Filter {
 public:
  Filter(std::string_view text, const rapidjson::MemoryStream& stream, rapidjson::Document& document)
      : text_(text), stream_(stream), document_(document) {}

  bool Null() { return skips() || document_.Null(); }
  bool Bool(bool value) { return skips() || document_.Bool(value); }
  bool Int(int value) { return skips() || document_.Int(value); }
  bool Uint(unsigned value) { return skips() || document_.Uint(value); }
  bool Int64(int64_t value) { return skips() || document_.Int64(value); }
  bool Uint64(uint64_t value) { return skips() || document_.Uint64(value); }
  bool Double(double value) { return skips() || document_.Double(value); }
  bool RawNumber(const char* text, SizeType size, bool copy) { return String(text, size, copy); }
  bool String(const char* text, SizeType size, bool copy) {
    return skips() || document_.String(text, size, copy);
  }
  bool StartObject() { return skips() || document_.StartObject(); }
  bool EndObject(SizeType size) { return skips() || document_.EndObject(size); }

  bool Key(const char* text, SizeType size, bool copy) {
    if (skips()) return true;
    const std::string_view key(text, size);
    is_at_list_ = key == "samples" || key == "timeDeltas" || key == "timestamps";
    return document_.Key(text, size, copy);
  }

  bool StartArray() {
    if (std::exchange(is_at_list_, false)) {
      start_ = stream_.Tell();
    } else if (depth_ == 0) {
      return document_.StartArray();
    }
    ++depth_;
    return true;
  }

  bool EndArray(SizeType size) {
    if (depth_ == 0) return document_.EndArray(size);
    if (--depth_ > 0) return true;
    return document_.StartArray() &&
           document_.String(text_.data() + start_, static_cast<SizeType>(stream_.Tell() - start_), false) &&
           document_.Uint(size) && document_.EndArray(2);
  }

 private:
  bool skips() {
    is_at_list_ = false;
    return depth_ > 0;
  }

  std::string_view text_;
  const rapidjson::MemoryStream& stream_;
  rapidjson::Document& document_;
  bool is_at_list_ = false;  // The last event was its key.
  size_t depth_ = 0;         // Of arrays, inside a list.
  size_t start_ = 0;
};
// NOLINTEND(readability-identifier-naming)

}  // namespace

rapidjson::ParseResult parse_with_sample_lists(std::string_view text, rapidjson::Document& document) {
  rapidjson::ParseResult result;
  auto parse = [&](rapidjson::Document& target) {
    rapidjson::MemoryStream stream(text.data(), text.size());
    Filter filter(text, stream, target);
    result = rapidjson::Reader().Parse<rapidjson::kParseIterativeFlag>(stream, filter);
    return !result.IsError();
  };
  document.Populate(parse);
  return result;
}

SampleList::SampleList(std::span<const rapidjson::Value> stand_in) {
  if (stand_in.empty()) return;
  rest_ = {stand_in[0].GetString(), stand_in[0].GetStringLength()};
  if (rest_.starts_with('[')) rest_.remove_prefix(1);
  size_ = stand_in[1].GetUint();
}

// The parser has checked the syntax, so only commas and white space are between the items.
void SampleList::skip_separators() {
  while (!rest_.empty() && (rest_[0] == ',' || rest_[0] <= ' ')) rest_.remove_prefix(1);
}

bool SampleList::take_token(char token) {
  skip_separators();
  if (!rest_.starts_with(token)) return false;
  rest_.remove_prefix(1);
  return true;
}

bool SampleList::take_numbers(std::vector<double>& numbers) {
  numbers.clear();
  if (!take_token('[')) return false;
  while (const std::optional<double> number = take_number()) numbers.push_back(*number);
  return take_token(']');
}

std::optional<double> SampleList::take_number() {
  skip_separators();
  double number = 0;
  const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), number);
  rest_.remove_prefix(end - rest_.data());
  return error == std::errc() ? std::optional(number) : std::nullopt;
}

}  // namespace jitscope::interop
