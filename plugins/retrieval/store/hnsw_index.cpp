// Approximate search with hnswlib, whose header defines functions and so can be in this one file only.

// For a prefetch, hnswlib reads the id after the last of a full list of links: three bytes past its block.
#ifdef __SANITIZE_ADDRESS__
#define NO_MANUAL_VECTORIZATION
#endif
#include <hnswlib/hnswlib.h>

#include <algorithm>
#include <cstring>
#include <filesystem>

#include "retrieval/store/dot.hpp"
#include "retrieval/store/vector_index.hpp"

namespace retrieval {
namespace {

using Graph = hnswlib::HierarchicalNSW<float>;

constexpr std::size_t links_per_node = 16;
constexpr std::size_t construction_ef = 100;

/// hnswlib's own spaces choose their instructions at compile time.
class CosineSpace final : public hnswlib::SpaceInterface<float> {
 public:
  explicit CosineSpace(std::size_t dimensions) : dimensions_(dimensions) {}
  std::size_t get_data_size() override { return dimensions_ * sizeof(float); }
  void* get_dist_func_param() override { return &dimensions_; }
  hnswlib::DISTFUNC<float> get_dist_func() override {
    return [](const void* a, const void* b, const void* size) {
      return 1 -
             dot(static_cast<const float*>(a), static_cast<const float*>(b), *static_cast<const std::size_t*>(size));
    };
  }

 private:
  std::size_t dimensions_;
};

class HnswIndex final : public VectorIndex {
 public:
  HnswIndex(sqlite::Database& database, std::size_t dimensions)
      : database_(database), dimensions_(dimensions), space_(dimensions), file_(database.get_path() + ".hnsw") {}

  void refresh() override {
    if (!graph_) load();
    read_changes(database_, dimensions_, revision_, [&](Row row, sqlite::Blob bytes) {
      if (graph_->cur_element_count == graph_->max_elements_) graph_->resizeIndex(2 * graph_->max_elements_);
      Embedding aligned(dimensions_);
      std::memcpy(aligned.data(), bytes.data(), bytes.size());
      graph_->addPoint(aligned.data(), row);
    });
  }

  // A crash before the last step leaves a graph that is ahead of its revision, and adding a point again is harmless.
  void save() override {
    refresh();
    sqlite::Transaction only_writer(database_);
    const std::string draft = file_ + ".new";
    graph_->saveIndex(draft);
    read_graph(draft);  // hnswlib does not report a failed write.
    std::filesystem::rename(draft, file_);
    database_.run_statement("UPDATE layout SET saved_revision = ?", revision_);
    only_writer.commit();
  }

  Ranking nearest(const VectorQuery& query) override {
    graph_->setEf(query.ef);
    if (!query.among) return best_of(walk(query, query.limit), query.limit);

    // This hnswlib has no filters. Fetch more until enough pass, for as long as that is cheaper than scoring them all.
    const auto& among = *query.among;
    const std::size_t expected = query.limit * graph_->cur_element_count / std::max<std::size_t>(among.size(), 1);
    for (std::size_t count = std::max(2 * expected, query.limit); count * 10 < among.size(); count *= 2) {
      Ranking found = walk(query, count);
      std::erase_if(found, [&](const Scored& one) { return !std::ranges::binary_search(among, one.row); });
      if (found.size() >= query.limit) return best_of(std::move(found), query.limit);
    }
    Ranking all;
    for (const Row row : among) {
      const auto* stored = reinterpret_cast<const float*>(graph_->getDataByInternalId(graph_->label_lookup_.at(row)));
      all.push_back({row, dot(query.embedding.data(), stored, dimensions_)});
    }
    return best_of(std::move(all), query.limit);
  }

 private:
  /// With no saved graph, `refresh` builds one from the embeddings.
  void load() {
    const std::int64_t saved = database_.query_row("SELECT saved_revision FROM layout").get_integer(0);
    if (saved > 0 && std::filesystem::exists(file_)) {
      graph_ = read_graph(file_);
      revision_ = saved;
    } else {
      graph_ = std::make_unique<Graph>(&space_, 1024, links_per_node, construction_ef);
    }
  }

  std::unique_ptr<Graph> read_graph(const std::string& file) try {
    // hnswlib uses the numbers in the header before it checks that they were there.
    constexpr std::uintmax_t header_bytes = 96;
    if (std::filesystem::file_size(file) < header_bytes) throw std::runtime_error("it is cut short");
    return std::make_unique<Graph>(&space_, file);
  } catch (const std::exception& error) {
    throw std::runtime_error(file + ": " + error.what() + "; remove it, and the graph is built again");
  }

  Ranking walk(const VectorQuery& query, std::size_t count) const {
    Ranking found;
    for (auto heap = graph_->searchKnn(query.embedding.data(), count); !heap.empty(); heap.pop()) {
      found.push_back({static_cast<Row>(heap.top().second), 1.0 - heap.top().first});
    }
    return found;
  }

  sqlite::Database& database_;
  std::size_t dimensions_;
  CosineSpace space_;
  std::string file_;
  std::unique_ptr<Graph> graph_;
  std::int64_t revision_ = 0;
};

}  // namespace

std::unique_ptr<VectorIndex> hnsw_index(sqlite::Database& database, std::size_t dimensions) {
  return std::make_unique<HnswIndex>(database, dimensions);
}

}  // namespace retrieval
