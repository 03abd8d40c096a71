#include "cil/names.h"

namespace jitscope::cil {
namespace {

// C# compilers call what they generate "<ORIGIN>KIND__DETAIL", where the origin may be such a name itself.
struct Generated {
  std::string_view origin;
  std::string_view rest;

  explicit Generated(std::string_view name) {
    size_t depth = 0;
    for (size_t i = 0; i < name.size(); ++i) {
      if (name[i] == '<') ++depth;
      if (name[i] != '>' || --depth > 0) continue;
      origin = name.substr(1, i - 1);
      rest = name.substr(i + 1);
      return;
    }
  }
};

// `enclosing` is the origin of the generated class that holds the method, if any.
std::string member_name(std::string_view method, std::string_view enclosing) {
  if (!method.starts_with('<')) return std::string(method);
  const Generated generated(method);
  if (generated.rest.empty()) return std::string(method);
  const std::string_view origin = generated.origin.empty() ? enclosing : generated.origin;
  std::string name = member_name(origin, {});
  if (generated.rest == "$") return name;  // Top-level statements.
  if (!name.empty()) name += '.';
  if (!generated.rest.starts_with("g__")) return name + "(anonymous)";
  return name.append(generated.rest.substr(3, generated.rest.find('|') - 3));
}

}  // namespace

std::string name_as_written(std::string_view name_space, std::span<const std::string_view> types,
                            std::string_view method) {
  std::string name(name_space);
  std::string_view origin;
  for (const std::string_view& type : types) {
    if (type.starts_with('<') && &type != types.data()) {
      if (const Generated generated(type); !generated.origin.empty()) origin = generated.origin;
      continue;
    }
    if (!name.empty()) name += '.';
    name += type.substr(0, type.find('`'));
  }
  name += '.';
  if (origin.empty() || method.starts_with('<')) return name + member_name(method, origin);
  name += member_name(origin, {});
  return method == "MoveNext" ? name : name.append(".").append(method);
}

std::string_view origin_of_state_machine(std::string_view type) {
  if (!type.starts_with('<')) return {};
  const Generated generated(type);
  // Roslyn's, and then those of mcs.
  const std::string_view kind = generated.rest;
  const bool is_machine =
      kind.starts_with('d') || kind.starts_with("c__Iterator") || kind.starts_with("c__async");
  return is_machine ? generated.origin : std::string_view();
}

bool is_machinery(std::string_view type, std::string_view method) {
  return !origin_of_state_machine(type).empty() && method != "MoveNext" &&
         (!method.starts_with('<') || method.starts_with("<>m__Finally") ||
          method.starts_with("<>__Finally"));
}

std::string field_as_written(std::string_view field) {
  constexpr std::string_view kEnding = ">k__BackingField";
  return std::string(field.starts_with('<') && field.ends_with(kEnding)
                         ? field.substr(1, field.size() - kEnding.size() - 1)
                         : field);
}

std::string_view field_at(const std::map<uint64_t, std::string>& fields, uint64_t offset) {
  const auto next = fields.upper_bound(offset);
  return next != fields.begin() ? std::string_view(std::prev(next)->second) : std::string_view();
}

}  // namespace jitscope::cil
