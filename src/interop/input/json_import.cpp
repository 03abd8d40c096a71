#include "interop/input/json_import.h"

#include <fmt/core.h>
#include <rapidjson/error/en.h>

#include <charconv>
#include <cmath>

#include "base/error.h"

namespace jitscope::interop {
namespace {

// The parser refuses the half of a pair that a name in JavaScript may have.
void replace_lone_surrogates(std::string& text) {
  const auto half_at = [&](size_t at) {
    const bool is_surrogate = at + 6 <= text.size() && text.compare(at, 2, "\\u") == 0 &&
                              (text[at + 2] | 0x20) == 'd' && text[at + 3] >= '8';
    return !is_surrogate ? 0 : (text[at + 3] | 0x20) < 'c' ? 1 : 2;
  };
  for (size_t at = 0; (at = text.find('\\', at)) != std::string::npos; at += 2) {
    if (half_at(at) == 1 && half_at(at + 6) == 2) {
      at += 6;
    } else if (half_at(at) != 0) {
      text.replace(at + 2, 4, "fffd");
    }
  }
}

}  // namespace

JsonDocument::JsonDocument(const std::string& name, std::string_view text) {
  if (text.find("\\ud") != std::string_view::npos || text.find("\\uD") != std::string_view::npos) {
    replace_lone_surrogates(mended_ = text);
    text = mended_;
  }
  const rapidjson::ParseResult result = parse_with_sample_lists(text, document_);
  if (!result.IsError()) return;
  const std::string_view before = text.substr(0, result.Offset());
  // The parser places an error in a word or an escape at its start.
  const bool is_at_end = text.find_first_of(",]}", before.size()) == std::string_view::npos;
  throw Error(fmt::format("{}, line {}, at byte {}: it is not valid JSON{}: {}", name,
                          std::count(before.begin(), before.end(), '\n') + 1, before.size(),
                          is_at_end ? ", and may have been cut" : "",
                          rapidjson::GetParseError_En(result.Code())));
}

const Json& null_json() {
  static const Json none;
  return none;
}

const Json& member(const Json& object, const char* key) {
  if (!object.IsObject()) return null_json();
  const auto found = object.FindMember(key);
  return found != object.MemberEnd() ? found->value : null_json();
}

std::string_view text_of(const Json& value) {
  return value.IsString() ? std::string_view(value.GetString(), value.GetStringLength()) : "";
}

uint32_t small_number_of(const Json& value, uint32_t otherwise) {
  if (value.IsNumber() && value.GetDouble() >= 0 && value.GetDouble() <= UINT32_MAX)
    return static_cast<uint32_t>(value.GetDouble());
  const std::string_view text = text_of(value);
  std::from_chars(text.data(), text.data() + text.size(), otherwise);
  return otherwise;
}

void JsonImport::fail(std::string_view cause) const {
  throw Error(fmt::format("{} is a damaged {} file: {}", import.name, profile.imported_from, cause));
}

double JsonImport::number(const Json& value, const char* what) const {
  if (value.IsNull()) return 0;
  if (!value.IsNumber() || std::abs(value.GetDouble()) > kMaxNumber)
    fail(fmt::format("{} is not a number, or too large", what));
  return value.GetDouble();
}

uint64_t JsonImport::amount(const Json& value, const char* what) const {
  if (number(value, what) < 0) fail(fmt::format("{} is negative", what));
  return std::llround(number(value, what));
}

size_t JsonImport::index(const Json& value, size_t count, const char* what) const {
  if (!value.IsNumber()) fail(fmt::format("the index of a {} is not a number", what));
  const double place = value.GetDouble();
  if (place < 0 || place >= static_cast<double>(count) || place != std::floor(place))
    fail(fmt::format("it has no {} {}", what, place));
  return static_cast<size_t>(place);
}

Nanos JsonImport::nanoseconds(double time) const {
  if (time > kMaxNumber * 400) fail("its times are out of range");
  return std::llround(std::max(time, 0.0));
}

std::span<const Json> JsonImport::list(const Json& object, const char* key) const {
  const Json& value = member(object, key);
  if (!value.IsNull() && !value.IsArray()) fail(fmt::format("{} is not a list", key));
  return value.IsArray() ? std::span(value.Begin(), value.End()) : std::span<const Json>();
}

double JsonImport::take(SampleList& values, const char* what) const {
  const std::optional<double> value = values.take_number();
  return number(value ? Json(*value) : Json(false), what);
}

}  // namespace jitscope::interop
