#pragma once

// The readers of the profiles that are JSON, and their checked access to its values. They throw Error.

#include <rapidjson/document.h>

#include "interop/input/importers.h"
#include "interop/io/sample_lists.h"

namespace jitscope::interop {

using Json = rapidjson::Value;

analysis::Profile import_v8_profile(const Import& import, const Json& root);  // .cpuprofile or .heapprofile.
analysis::Profile import_trace(const Import& import, const Json& events);
analysis::Profile import_speedscope(const Import& import, const Json& root);
analysis::Profile import_firefox(const Import& import, const Json& root);

// It borrows the text. See sample_lists.h for the arrays that it leaves there.
class JsonDocument {
 public:
  JsonDocument(const std::string& name, std::string_view text);

  const Json& root() const { return document_; }

 private:
  std::string mended_;
  rapidjson::Document document_;
};

const Json& null_json();

// These give null, "" or 0 for what is missing or of another type.
const Json& member(const Json& object, const char* key);
template <class... Keys>
const Json& member(const Json& object, const char* key, Keys... inner_keys) {
  return member(member(object, key), inner_keys...);
}
std::string_view text_of(const Json& value);
// Such as a line or a pid, which may be a string.
uint32_t small_number_of(const Json& value, uint32_t otherwise = 0);

// A profile that is being read. Null reads as 0 or as an empty list, and `what` names a value for errors.
struct JsonImport {
  static constexpr double kMaxNumber = 9e15;

  JsonImport(const Import& file, std::string_view format)
      : import(file), profile(start_import(file, format)) {}

  [[noreturn]] void fail(std::string_view cause) const;

  double number(const Json& value, const char* what) const;
  uint64_t amount(const Json& value, const char* what) const;
  size_t index(const Json& value, size_t count, const char* what) const;
  Nanos nanoseconds(double time) const;  // What is negative becomes 0.

  std::span<const Json> list(const Json& object, const char* key) const;
  SampleList sample_list(const Json& object, const char* key) const { return SampleList(list(object, key)); }
  double take(SampleList& values, const char* what) const;

  const Import& import;
  analysis::Profile profile;
};

}  // namespace jitscope::interop
