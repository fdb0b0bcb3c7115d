// Package contrib holds no code: its tests run the configurations and recipes
// in its folders against the real programs that they are for.
package contrib
