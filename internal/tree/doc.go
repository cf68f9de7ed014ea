// Package tree keeps rendered units in a folder, and refuses a change that
// would lose a tenant.
//
// A file is ours if the comments that open it include the banner with its own path, or if its
// unit's record lists it. No other file is ever replaced or deleted. The banner
// lets a run clean up after one that was killed, whatever that one got to write.
package tree
