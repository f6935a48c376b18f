#pragma once

#include <span>
#include <string_view>

#include "store/database.hpp"

namespace host {

/// The scripts that lead from an empty file to the current schema. A history's `user_version` counts those that it has
/// had. A released script never changes: a change to the schema is a new one at the end.
[[nodiscard]] std::span<const std::string_view> get_migrations();

/// Throws a StorageError if the file belongs to another program or to a newer release.
[[nodiscard]] bool needs_migration(Database& database, std::span<const std::string_view> scripts);

/// Applies the missing scripts, all or none. Throws a StorageError, and changes nothing, if the file belongs to
/// another program or to a newer release.
void migrate(Database& database, std::span<const std::string_view> scripts = get_migrations());

}  // namespace host
