package picture

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/jpeg"
	"image/png"
)

// maxPixels is a little more than the largest screenshot has.
const maxPixels = 100 << 20

// Decode reads a PNG or a JPEG.
func Decode(data []byte) (image.Image, error) {
	config, _, err := image.DecodeConfig(bytes.NewReader(data))
	if errors.Is(err, image.ErrFormat) {
		return nil, errors.New("it is not a PNG or a JPEG")
	} else if err == nil && config.Width*config.Height > maxPixels {
		return nil, fmt.Errorf("at %d×%d it has more than %d pixels", config.Width, config.Height, maxPixels)
	}
	img, _, err := image.Decode(bytes.NewReader(data))
	return img, err
}

// Encode writes a PNG, or a JPEG.
func Encode(img image.Image, asJPEG bool) ([]byte, error) {
	var b bytes.Buffer
	var err error
	if asJPEG {
		err = jpeg.Encode(&b, img, &jpeg.Options{Quality: 90})
	} else {
		err = (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&b, img)
	}
	return b.Bytes(), err
}
