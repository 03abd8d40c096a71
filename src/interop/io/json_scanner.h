#pragma once

// A streaming JSON reader for V8's heap snapshots, with constant memory. Those files are nearly all integers
// in two arrays, where a general parser would spend most of its time on events. It borrows its source, and
// throws Error for invalid JSON.

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "analysis/load/byte_source.h"
#include "base/error.h"
#include "interop/io/integer_run.h"
#include "interop/io/row_pipeline.h"

namespace jitscope::interop {

class JsonScanner {
 public:
  explicit JsonScanner(analysis::ByteSource& source) : source_(source) {}

  // These two skip white space first.
  char peek() {
    while (is_space(source_.peek_byte())) source_.skip(1);
    return source_.peek_byte();
  }
  void expect(char token) { peek() == token ? source_.skip(1) : fail_for(token); }

  // Calls `read_item` for each item of the array or object that `open` starts.
  template <class ReadItem>
  void each(char open, ReadItem read_item) {
    expect(open);
    const char close = open == '[' ? ']' : '}';
    for (bool is_first = true; peek() != close; is_first = false) {
      if (!is_first) expect(',');
      read_item();
    }
    source_.skip(1);
  }

  // Calls `add` with each `width` items of an array of integers from 0 up, and with the offset of their end.
  // Those in `signed_column` may also be 32-bit numbers that were written with a sign. The calls come in
  // order, but may come on another thread.
  template <class Add>
  void each_row(size_t width, Add add, std::optional<size_t> signed_column = std::nullopt) {
    std::vector<uint64_t> row(width);
    IntegerRun run;
    RowPipeline pipeline(width, std::move(add));
    const auto read_rows = [&] {
      read_integers(row, signed_column);
      pipeline.add(row.data(), 1, [&](size_t /*row*/) { return source_.offset(); });
      // Those that follow in the usual spelling, within one buffer.
      for (run.scan(source_.peek()); run.size() >= width; run.scan(source_.peek())) {
        const size_t rows = run.size() / width;
        pipeline.add(run.values(), rows, [&run, width, start = source_.offset()](size_t index) {
          return start + run.comma_before((index + 1) * width);
        });
        source_.skip(run.comma_before(rows * width));
      }
    };
    try {
      each('[', read_rows);
    } catch (const Error&) {
      pipeline.finish();  // An error in an earlier row goes first.
      throw;
    }
    pipeline.finish();
  }

  // Appends it as UTF-8, with U+FFFD for a lone surrogate.
  void read_string(std::string& out);

  std::string read_key();

  // With `copy`, it keeps the text there, and fails if that is very long.
  void skip_value(std::string* copy = nullptr);

 private:
  static bool is_space(char byte) { return byte == ' ' || byte == '\n' || byte == '\r' || byte == '\t'; }

  [[noreturn]] void fail_for(char token) const;
  void read_integers(std::span<uint64_t> values, std::optional<size_t> signed_column);
  uint64_t read_integer();
  void read_escape(std::string& out);
  char16_t read_code_unit();

  analysis::ByteSource& source_;
};

}  // namespace jitscope::interop
