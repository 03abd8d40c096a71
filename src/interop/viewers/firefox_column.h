#pragma once

// A column of a table in a Firefox profile. The processed form has an array for each column. The Gecko form
// has an array for each row, and a schema that says where the columns are.

#include "interop/input/json_import.h"

namespace jitscope::interop {

class FirefoxColumn {
 public:
  FirefoxColumn(const JsonImport& in, const Json& table, const char* name) {
    const Json& schema = member(table, "schema");
    rows_ = in.list(table, schema.IsObject() ? "data" : name);
    if (schema.IsObject()) field_ = small_number_of(member(schema, name), UINT32_MAX);
  }

  size_t size() const { return rows_.size(); }

  // Null where the file has nothing.
  const Json& operator[](size_t row) const {
    if (row >= rows_.size()) return null_json();
    if (!field_) return rows_[row];
    return rows_[row].IsArray() && *field_ < rows_[row].Size() ? rows_[row][*field_] : null_json();
  }

  // The cell that another table refers to, or null for a reference that is null or -1.
  const Json& operator[](const Json& row) const { return (*this)[small_number_of(row, UINT32_MAX)]; }

 private:
  std::span<const Json> rows_;
  std::optional<uint32_t> field_;
};

}  // namespace jitscope::interop
