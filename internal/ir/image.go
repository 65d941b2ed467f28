package ir

// ImageKind is the geometry of an image type.
type ImageKind uint8

// The geometries.
const (
	ImageNone ImageKind = iota
	Image1D
	Image1DBuffer
	Image1DArray
	Image2D
	Image2DArray
	Image2DDepth
	Image2DArrayDepth
	Image3D
)

// ImageDescriptor is what an image value points to. The built-in library declares the same struct.
type ImageDescriptor struct {
	// Format is the API's channel order << 16 | the API's channel type.
	Format uint32
	// Dimensions that the image lacks are 1. Layers counts the images of an array.
	Width, Height, Depth, Layers int32
	_                            int32
	// Pitches are in bytes; SlicePitch also separates the layers of an array, even a 1D one.
	RowPitch, SlicePitch int64
	Data                 uint64 // a global pointer
}

// The bits of a sampler, equal to OpenCL C's CLK_ constants.
const (
	SamplerNormalized = 1

	SamplerAddressNone           = 0
	SamplerAddressClampToEdge    = 2
	SamplerAddressClamp          = 4
	SamplerAddressRepeat         = 6
	SamplerAddressMirroredRepeat = 8

	SamplerFilterNearest = 0x10
	SamplerFilterLinear  = 0x20
)
