#pragma once

// The stacks of samples, as a tree that the writer and the reader grow in step. A node is one frame, and its
// parent is the caller. Nodes are numbered as they are added, and 0 is the empty stack.
//
// Most new frames have been seen under the same caller before, or lie near one that has. The encoding makes
// those two cases short.

#include <cstdint>
#include <vector>

#include "format/address_table.h"
#include "format/bit_stream.h"

namespace jitscope::format {

class StackTree {
 public:
  uint32_t size() const { return static_cast<uint32_t>(nodes_.size()); }
  uint32_t parent_of(uint32_t node) const { return nodes_[node].parent; }
  Address address_of(uint32_t node) const { return places_[nodes_[node].place].address; }

  // Outermost first.
  std::vector<Address> frames_of(uint32_t node) const;

  // Changes whenever the tree is cleared, and is never 0.
  uint64_t serial() const { return serial_; }

  void clear();

  // Adds the frame that StackTreeWriter::add wrote, and returns its node.
  uint32_t read_child(uint32_t parent, BitReader& in);

 private:
  friend class StackTreeWriter;

  struct Node {
    uint32_t parent = 0;
    uint32_t place = 0;
  };

  struct Place {
    Address address = 0;
    std::vector<uint32_t> callees;  // The first few places that were seen as its direct callees.
  };

  uint32_t place_count() const { return static_cast<uint32_t>(places_.size()); }
  uint32_t add_place(Address address);
  uint32_t add_node(uint32_t parent, uint32_t place, bool is_listed);

  std::vector<Node> nodes_{1};
  std::vector<Place> places_{1};
  uint64_t serial_ = 1;
};

class StackTreeWriter {
 public:
  uint32_t size() const { return tree_.size(); }

  // Returns 0 if there is no such node.
  uint32_t find(uint32_t parent, Address address) const;

  // Adds a node that find() does not know.
  uint32_t add(uint32_t parent, Address address, BitWriter& out);

  void clear();

 private:
  void write_new_address(const StackTree::Place& caller, Address address, BitWriter& out);

  StackTree tree_;
  AddressTable places_;
  AddressTable children_;  // By parent and place. Its numbers are those of the nodes.
  AddressTable regions_;
  std::vector<uint32_t> newest_in_region_;  // Places, by the region's number less 1.
};

}  // namespace jitscope::format
