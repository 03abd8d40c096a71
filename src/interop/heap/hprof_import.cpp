// The JVM's heap dump, in the HPROF format: names, classes, and then objects with the values of their fields.
// Numbers are big-endian. An object's id is its address, and its size is not given.

#include <algorithm>
#include <array>
#include <unordered_map>

#include "analysis/model/text.h"
#include "base/java_names.h"
#include "format/heap_stream.h"
#include "interop/heap/keyed_heap_reader.h"
#include "interop/input/heap_import.h"

namespace jitscope::interop {
namespace hprof {
namespace {

using namespace analysis;

constexpr std::string_view kMagic = "JAVA PROFILE 1.0.";
constexpr size_t kMagicSize = kMagic.size() + 2;  // With a digit and a null.

enum class Record : uint8_t { name = 1, class_name = 2, heap = 0x0c, heap_part = 0x1c, heap_end = 0x2c };
enum class Item : uint8_t { type = 0x20, instance = 0x21, object_array = 0x22, primitive_array = 0x23 };

// The types of values are 2 for a reference, and from 4 on those of these descriptors.
constexpr uint8_t kReference = 2;
constexpr std::string_view kDescriptors = "????ZCFDBSIJ";
constexpr std::array<uint8_t, 12> kValueSizes = {0, 0, 0, 0, 1, 2, 4, 8, 1, 2, 4, 8};

struct RootKind {
  uint8_t tag;
  const char* name;
  uint8_t more_ids;
  uint8_t more_bytes;
};

constexpr auto kRootKinds = std::to_array<RootKind>({{0xff, "other roots", 0, 0},
                                                     {1, "JNI globals", 1, 0},
                                                     {2, "JNI locals", 0, 8},
                                                     {3, "stack", 0, 8},
                                                     {4, "native stack", 0, 4},
                                                     {5, "system classes", 0, 0},
                                                     {6, "threads", 0, 4},
                                                     {7, "monitors", 0, 0},
                                                     {8, "threads", 0, 8}});

// Finds the sizes of headers and references that best explain the distances between neighbouring objects.
class SizeModel {
 public:
  void observe(uint64_t address, uint64_t bytes, uint64_t references) {
    for (Layout& layout : layouts_) {
      if (layout.next_address == address) ++layout.votes;
      layout.next_address = address + layout.size_of(bytes, references);
    }
  }

  void decide() { std::ranges::stable_sort(layouts_, std::greater(), &Layout::votes); }
  uint64_t size_of(uint64_t bytes, uint64_t references) const {
    return layouts_[0].size_of(bytes, references);
  }

 private:
  struct Layout {
    uint64_t size_of(uint64_t bytes, uint64_t references) const {
      return (header + bytes + references * reference + 7) / 8 * 8;
    }

    uint64_t header;
    uint64_t reference;
    uint64_t next_address = 0;
    uint64_t votes = 0;
  };

  std::array<Layout, 6> layouts_ = {{{12, 4}, {12, 8}, {8, 4}, {8, 8}, {16, 4}, {16, 8}}};
};

enum class Role : uint8_t { plain, referent, collector_link, characters, coder };

struct Field {
  uint32_t label;
  uint8_t type;
  Role role;
};

struct Class {
  std::string name;
  uint32_t type = 0;
  bool is_described = false;
  uint64_t parent = 0;
  std::vector<Field> fields;
  std::optional<EdgeKind> referent;  // How the objects of this class and its subclasses hold theirs.
};

struct String {
  NodeId node = 0;
  uint64_t characters = 0;
  bool is_latin1 = false;
  bool is_little_endian = false;  // UTF-16 in an array of bytes has the machine's order.
};

class Reader : KeyedHeapReader {
 public:
  explicit Reader(ByteSource& source) : KeyedHeapReader(source) {}

  HeapGraph read() {
    discard(kMagicSize);
    id_size_ = number(4);
    if (id_size_ != 4 && id_size_ != 8) source_.fail(fmt::format("its ids have {} bytes", id_size_));
    discard(8);  // The time.
    while (read_record()) {
    }
    model_.decide();
    for (NodeId node = 1; node < graph_.nodes.size(); ++node)
      graph_.nodes[node].size =
          checked_size(model_.size_of(graph_.nodes[node].size, reference_counts_[node - 1]));
    for (const String& string : strings_) fill_string(string);
    graph_.labels = HeapLabels::fields;
    return finish_keyed(format::kHeapStringLimit / 2);
  }

 private:
  uint64_t number(size_t size) {
    const std::string_view bytes = source_.peek(size);
    if (bytes.size() < size) source_.fail_cut();
    uint64_t value = 0;
    for (size_t i = 0; i < size; ++i) value = value << 8 | static_cast<uint8_t>(bytes[i]);
    source_.skip(size);
    return value;
  }

  uint64_t id() { return number(id_size_); }

  void discard(uint64_t size) {
    while (size > 0) {
      source_.peek_byte();
      const size_t part = std::min<uint64_t>(size, source_.peek().size());
      source_.skip(part);
      size -= part;
    }
  }

  size_t size_of(uint8_t type) const {
    if (type == kReference) return id_size_;
    if (type >= kValueSizes.size() || kValueSizes[type] == 0)
      source_.fail(fmt::format("a value has the unknown type {}", type));
    return kValueSizes[type];
  }

  // Returns false after the heap.
  bool read_record() {
    const auto record = static_cast<Record>(number(1));
    discard(4);  // The time.
    const uint64_t length = number(4);
    const uint64_t end = source_.offset() + length;
    if (record == Record::name && length >= id_size_) {
      std::string text;
      const uint64_t key = id();
      source_.take(length - id_size_, text);
      names_[key] = std::move(text);
    } else if (record == Record::class_name) {
      read_class_name();
    } else if (record == Record::heap || record == Record::heap_part) {
      while (source_.offset() < end) read_item();
    }
    if (source_.offset() > end) source_.fail("a record is longer than it says");
    discard(end - source_.offset());
    return record != Record::heap && record != Record::heap_end;
  }

  std::string read_name() {
    const auto found = names_.find(id());
    return found != names_.end() && !found->second.empty() ? valid_utf8(found->second) : "(unknown)";
  }

  void read_class_name() {
    discard(4);
    Class& type = classes_[id()];
    discard(4);
    const std::string name = read_name();
    type.name = java_type_name(name.starts_with('[') ? name : 'L' + name + ';');
    type.type = graph_.types.intern(type.name);
    if (type.name == "java.lang.ref.SoftReference") type.referent = EdgeKind::field;
    if (type.name == "java.lang.ref.FinalReference") type.referent = EdgeKind::finalizer;
  }

  Class& class_with(uint64_t key) {
    const auto found = classes_.find(key);
    if (found == classes_.end()) source_.fail(fmt::format("it uses the class {:#x} before it names it", key));
    return found->second;
  }

  void read_item() {
    const auto tag = static_cast<uint8_t>(number(1));
    const uint64_t key = id();
    if (const auto* kind = std::ranges::find(kRootKinds, tag, &RootKind::tag); kind != kRootKinds.end()) {
      discard(kind->more_ids * id_size_ + kind->more_bytes);
      if (key != 0) roots_[label_of(kind->name)].push_back(HeapEdge{number_of(key)});
      return;
    }
    discard(4);  // Where it was allocated, which the JVM leaves empty.
    switch (static_cast<Item>(tag)) {
      case Item::type: return read_class(key);
      case Item::instance: return read_instance(key);
      case Item::object_array: return read_object_array(key);
      case Item::primitive_array: return read_primitive_array(key);
      default: source_.fail(fmt::format("it has an item of the unknown kind {:#x}", tag));
    }
  }

  uint32_t label_of(const std::string& name) {
    uint32_t& label = labels_[name];
    return label != 0 ? label : label = add_text(name);
  }

  void add_edge(uint64_t key, uint32_t label, EdgeKind kind = EdgeKind::field) {
    if (key != 0) graph_.edges.push_back(HeapEdge{number_of(key), label, kind});
  }

  // Its edges have been added. Until the end, its size is only that of its primitive values.
  NodeId add(uint64_t key, const HeapNode& node, uint32_t references) {
    model_.observe(key, node.size, references);
    reference_counts_.push_back(references);
    return add_object(key, node);
  }

  static Role role_of(std::string_view type, std::string_view field) {
    if (type == "java.lang.String")
      return field == "value" ? Role::characters : field == "coder" ? Role::coder : Role::plain;
    if (type != "java.lang.ref.Reference") return Role::plain;
    return field == "referent" ? Role::referent : field == "discovered" ? Role::collector_link : Role::plain;
  }

  void read_class(uint64_t key) {
    Class& type = class_with(key);
    type.is_described = true;
    type.parent = id();
    add_edge(type.parent, label_of("(superclass)"));
    for (const char* name : {"(class loader)", "(signers)", "(protection domain)"})
      add_edge(id(), label_of(name));
    discard(2 * id_size_ + 4);
    for (uint64_t left = number(2); left > 0; --left) {  // Constants, which the JVM leaves out.
      discard(2);
      discard(size_of(number(1)));
    }
    uint64_t bytes = 0;
    uint32_t references = 0;
    for (uint64_t left = number(2); left > 0; --left) {
      const uint32_t label = label_of(read_name());
      const auto value_type = static_cast<uint8_t>(number(1));
      const uint64_t value = number(size_of(value_type));
      if (value_type == kReference) add_edge(value, label);
      references += value_type == kReference ? 1 : 0;
      bytes += kValueSizes[value_type];
    }
    for (uint64_t left = number(2); left > 0; --left) {
      const std::string name = read_name();
      type.fields.push_back({label_of(name), static_cast<uint8_t>(number(1)), role_of(type.name, name)});
    }
    add(key, {.size = bytes, .type = graph_.types.intern("java.lang.Class"), .name = add_text(type.name)},
        references);
  }

  // The values of a class's own fields come before those of its superclass.
  void read_instance(uint64_t key) {
    constexpr int kDeepestClass = 1000;
    const uint64_t class_key = id();
    const uint64_t length = number(4);
    const uint64_t end = source_.offset() + length;
    HeapNode node{.type = class_with(class_key).type};
    uint32_t references = 0;
    EdgeKind referent = EdgeKind::weak;
    String string;
    int depth = 0;
    for (uint64_t next = class_key; next != 0;) {
      const Class& type = class_with(next);
      if (!type.is_described)
        source_.fail("an object comes before the description of its class " + type.name);
      if (++depth > kDeepestClass) source_.fail("the class " + type.name + " has no end of superclasses");
      referent = type.referent.value_or(referent);
      for (const Field& field : type.fields) {
        const uint64_t value = number(size_of(field.type));
        node.size += kValueSizes[field.type];
        if (field.role == Role::coder) string.is_latin1 = !(string.is_little_endian = value != 0);
        if (field.type != kReference) continue;
        ++references;
        if (field.role == Role::characters) string.characters = value;
        if (field.role != Role::collector_link)
          add_edge(value, field.label, field.role == Role::referent ? referent : EdgeKind::field);
      }
      next = type.parent;
    }
    if (source_.offset() != end) source_.fail("an object does not have the fields of its class");
    add_edge(class_key, class_label_);
    string.node = add(key, node, references);
    if (string.characters != 0) strings_.push_back(string);
  }

  void read_object_array(uint64_t key) {
    const auto length = static_cast<uint32_t>(number(4));
    const uint64_t class_key = id();
    for (uint32_t index = 0; index < length; ++index)
      add_edge(id(), std::min(index, HeapEdge::kMaxLabel), EdgeKind::element);
    add_edge(class_key, class_label_);
    add(key, {.size = sizeof length, .type = class_with(class_key).type}, length);
  }

  void read_primitive_array(uint64_t key) {
    const auto length = static_cast<uint32_t>(number(4));
    const auto type = static_cast<uint8_t>(number(1));
    const uint64_t bytes = uint64_t{length} * size_of(type);
    if (type == kReference) source_.fail("an array of primitives holds references");
    const char descriptor = kDescriptors[type];
    const uint64_t kept =
        descriptor == 'B' || descriptor == 'C' ? std::min<uint64_t>(bytes, format::kHeapStringLimit) : 0;
    std::string start;
    source_.take(kept, start);
    discard(bytes - kept);
    if (kept > 0) {
      const uint32_t number = number_of(key);
      if (number >= start_of_array_.size()) start_of_array_.resize(number + 1);
      start_of_array_[number] = array_starts_.add(start);
    }
    add(key,
        {.size = sizeof length + bytes,
         .type = graph_.types.intern(java_type_name(std::string{'[', descriptor}))},
        0);
  }

  // A string takes over the size of its array, as reports expect.
  void fill_string(const String& string) {
    const uint32_t number = number_of(string.characters);
    const std::string_view bytes =
        array_starts_[number < start_of_array_.size() ? start_of_array_[number] : 0];
    const size_t unit_size = string.is_latin1 ? 1 : 2;
    std::u16string units(std::min(bytes.size() / unit_size, format::kHeapStringLimit / 2), 0);
    for (size_t i = 0; i < units.size(); ++i) {
      const auto first = static_cast<uint8_t>(bytes[i * unit_size]);
      const auto last = static_cast<uint8_t>(bytes[(i + 1) * unit_size - 1]);
      units[i] = string.is_latin1 ? first : string.is_little_endian ? last << 8 | first : first << 8 | last;
    }
    graph_.nodes[string.node].name = add_text(utf16_to_utf8(units));
    graph_.nodes[string.node].is_string = 1;
    const NodeId array = nodes_by_key_[number];
    if (array == kNoNode) return;
    const uint64_t taken = graph_.nodes[array].size;
    graph_.nodes[array].size = 0;
    graph_.nodes[string.node].size += taken;
  }

  uint64_t id_size_ = 0;
  std::unordered_map<uint64_t, std::string> names_;
  std::unordered_map<uint64_t, Class> classes_;
  std::unordered_map<std::string, uint32_t> labels_;
  uint32_t class_label_ = label_of("(class)");
  SizeModel model_;
  std::vector<uint32_t> reference_counts_;  // Of each object, with its null references.
  std::vector<String> strings_;
  // The first bytes of each array that a string may own, by the number of its key.
  TextPool array_starts_;
  std::vector<uint32_t> start_of_array_;
};

}  // namespace
}  // namespace hprof

bool is_hprof(std::string_view head) {
  return head.starts_with(hprof::kMagic) && head.size() >= hprof::kMagicSize &&
         head[hprof::kMagicSize - 1] == '\0';
}

analysis::HeapGraph import_hprof(analysis::ByteSource& source) { return hprof::Reader(source).read(); }

}  // namespace jitscope::interop
