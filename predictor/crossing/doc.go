// Package crossing says whether, and when, a path is about to be congested.
//
// A point forecast says where the RTT will be on average, which is a poor guide
// to whether it will pass a threshold. So this package learns the question
// itself. A [Watch] boils a path's replies down to signs, such as the distance
// to the threshold and the slopes towards it. A random neural [Network], trained
// on simulated paths, turns the signs into a distribution of the time until
// congestion. A [Model] joins the two, corrects the result by how it has fared
// on this path, and also judges the silences in which no reply comes.
//
// The package does no I/O and reads no clock.
package crossing
