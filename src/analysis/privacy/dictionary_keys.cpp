#include "analysis/privacy/dictionary_keys.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <utility>

namespace jitscope::analysis {
namespace {

// So many properties with values of one type are keys. The second is for a global object, an instance of a
// class, and the functions that a module exports.
constexpr uint32_t kKeysOfPlainObject = 32;
constexpr uint32_t kKeysOfAnyObject = 1000;

// The engines call a symbol "<symbol NAME>" or "Symbol(NAME)", an accessor "get NAME", and a slot "(NAME)".
bool could_be_field(std::string_view name) {
  constexpr std::array kEnginesOwn = {"<", "Symbol", "get ", "set ", "("};
  return std::all_of(name.begin(), name.end(),
                     [](unsigned char c) {
                       return std::isalnum(c) != 0 || c == '_' || c == '$' || c == '#' || c > 0x7f;
                     }) ||
         std::any_of(kEnginesOwn.begin(), kEnginesOwn.end(),
                     [&](const char* lead) { return name.starts_with(lead); });
}

}  // namespace

DictionaryKeys::DictionaryKeys(const HeapGraph& graph) : graph_(graph) {
  for (uint32_t type = 0; type < graph.types.size(); ++type) {
    if (graph.types[type] == "Object") plain_type_ = type;
  }
}

bool DictionaryKeys::is_property(uint32_t edge) const {
  return graph_.edges[edge].kind == EdgeKind::field &&
         (graph_.labels == HeapLabels::v8 ? graph_.is_property[edge] : graph_.labels != HeapLabels::fields);
}

bool DictionaryKeys::is_key(NodeId node, uint32_t edge) {
  if (!is_property(edge)) return false;
  const bool is_plain = graph_.nodes[node].type == plain_type_;
  if (is_plain && !could_be_field(graph_.texts[graph_.edges[edge].label])) return true;
  if (graph_.edges_of(node).size() < kKeysOfPlainObject) return false;
  // The names of roots are the engine's.
  if (graph_.types[graph_.nodes[node].type] == "(synthetic)") return false;

  const auto value_type = [&](uint32_t index) { return graph_.nodes[graph_.edges[index].target].type; };
  if (std::exchange(counted_, node) != node) {
    counts_ = decltype(counts_)();
    for (uint32_t index = graph_.edges_start(node); index < graph_.nodes[node].edges_end; ++index) {
      if (is_property(index)) ++counts_[value_type(index)];
    }
  }
  const std::string& type = graph_.types[value_type(edge)];
  const bool is_function = type == "(closure)" || type == "Function";
  return counts_[value_type(edge)] >= (is_plain && !is_function ? kKeysOfPlainObject : kKeysOfAnyObject);
}

}  // namespace jitscope::analysis
