package opencl

import (
	"github.com/weftcl/weft/internal/ir"
	"github.com/weftcl/weft/internal/khr"
)

// Sampler says how kernels read images.
type Sampler struct {
	object
	context                        *Context
	normalized, addressing, filter uint32
	properties                     properties
}

// NewSampler is clCreateSampler.
func (c *Context) NewSampler(normalized, addressing, filter uint64) (*Sampler, error) {
	if err := c.check(); err != nil {
		return nil, err
	}
	switch {
	case normalized > khr.TRUE:
		return nil, invalidValue("whether coordinates are normalized is %d, neither true nor false", normalized)
	case addressing < khr.ADDRESS_NONE || addressing > khr.ADDRESS_MIRRORED_REPEAT:
		return nil, invalidValue("%#x is not an addressing mode", addressing)
	case filter != khr.FILTER_NEAREST && filter != khr.FILTER_LINEAR:
		return nil, invalidValue("%#x is not a filter mode", filter)
	}
	c.hold()
	s := &Sampler{context: c, normalized: uint32(normalized), addressing: uint32(addressing), filter: uint32(filter)}
	s.create()
	return s, nil
}

// NewSamplerWithProperties is clCreateSamplerWithProperties.
func (c *Context) NewSamplerWithProperties(list *uint64) (*Sampler, error) {
	if err := c.check(); err != nil {
		return nil, err
	}
	p, err := readProperties(list, khr.INVALID_VALUE, khr.SAMPLER_NORMALIZED_COORDS, khr.SAMPLER_ADDRESSING_MODE, khr.SAMPLER_FILTER_MODE)
	if err != nil {
		return nil, err
	}
	s, err := c.NewSampler(p.valueOr(khr.SAMPLER_NORMALIZED_COORDS, khr.TRUE),
		p.valueOr(khr.SAMPLER_ADDRESSING_MODE, khr.ADDRESS_CLAMP), p.valueOr(khr.SAMPLER_FILTER_MODE, khr.FILTER_NEAREST))
	if err != nil {
		return nil, err
	}
	s.properties = p
	return s, nil
}

// bits returns the sampler as kernels see it.
func (s *Sampler) bits() uint32 {
	addressing := [...]uint32{
		ir.SamplerAddressNone, ir.SamplerAddressClampToEdge, ir.SamplerAddressClamp,
		ir.SamplerAddressRepeat, ir.SamplerAddressMirroredRepeat,
	}
	filter := [...]uint32{ir.SamplerFilterNearest, ir.SamplerFilterLinear}
	return s.normalized*ir.SamplerNormalized | addressing[s.addressing-khr.ADDRESS_NONE] | filter[s.filter-khr.FILTER_NEAREST]
}

func (s *Sampler) owner() *Context { return s.context }
func (s *Sampler) destroy()        { drop(s.context) }

func (*Sampler) invalidCode() int32 { return khr.INVALID_SAMPLER }

func (s *Sampler) check() error {
	if s == nil || !s.alive() {
		return invalidHandle(s.invalidCode(), "sampler")
	}
	return nil
}

// Info is clGetSamplerInfo.
func (s *Sampler) Info(name uint32) (any, error) {
	if err := s.check(); err != nil {
		return nil, err
	}
	switch name {
	case khr.SAMPLER_REFERENCE_COUNT:
		return s.referenceCount(), nil
	case khr.SAMPLER_CONTEXT:
		return s.context, nil
	case khr.SAMPLER_NORMALIZED_COORDS:
		return s.normalized, nil
	case khr.SAMPLER_ADDRESSING_MODE:
		return s.addressing, nil
	case khr.SAMPLER_FILTER_MODE:
		return s.filter, nil
	case khr.SAMPLER_PROPERTIES:
		return s.properties, nil
	}
	return nil, unknownQuery(name)
}
