#pragma once
// From a query to ranked rows.

#include "retrieval/store/vector_index.hpp"

namespace retrieval {

/// A hybrid search fuses at least this many results of each kind.
inline constexpr std::size_t fusion_depth = 50;

/// The embedding at length 1. Refuses one of another size, or with no direction; `owner` names it in the message.
[[nodiscard]] Embedding unit_length(const Embedding& embedding, std::size_t dimensions, const std::string& owner);

/// Call it inside a transaction, so that every step sees the same rows.
[[nodiscard]] Ranking rank(sqlite::Database& database, VectorIndex& index, std::size_t dimensions, const Query& query);

}  // namespace retrieval
