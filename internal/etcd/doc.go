// Package etcd gives each namespace a user, a role and one range of keys on a
// shared etcd, checks them, and takes them away. It also makes the other requests
// that need root: snapshots, defragmentation and changes of members.
//
// etcd has no transactions over users and roles, so every operation is a loop:
// read the state, plan the writes that are missing, make them, and read again
// until none is missing. Plans take rights away before they add any, and an
// owner record is written before the user that it stands for. A run can
// therefore die after any write, and the next one finishes the work.
package etcd
