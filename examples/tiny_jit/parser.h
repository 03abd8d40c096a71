#pragma once

// The language has 64-bit integers, some of which refer to objects:
//
//   program    = { "fn" name "(" [ name { "," name } ] ")" block }
//   block      = "{" { statement } "}"
//   statement  = name "=" expression ";" | "return" expression ";" | expression ";"
//              | "if" expression block [ "else" block ] | "while" expression block
//   expression = numbers, names, calls, parentheses, and  * / %  + -  < > <= >= == !=
//
// A variable belongs to the function that assigns it, and starts as 0. A comment runs from # to the line's
// end. The builtins are print(value), collect() for code, and those of heap.h: new(length), weak(key, value),
// get(object, index), set(object, index, value), copy(from, to), keep(value) and collect_objects().

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace tiny {

struct Error : std::runtime_error {
  Error(uint32_t line, const std::string& message)
      : runtime_error("line " + std::to_string(line) + ": " + message) {}
};

struct Node {
  enum class Kind { number, variable, call, binary, assign, give_back, branch, loop, block };

  Kind kind;
  uint32_t line;
  std::string text;  // The digits, name or operator.
  std::vector<Node> children;
};

struct Definition {
  std::string name;
  uint32_t line;
  std::vector<std::string> parameters;
  Node body;
};

std::vector<Definition> parse(std::string_view source);

}  // namespace tiny
